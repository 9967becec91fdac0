/** Access paths in OpenCL C and MSL. `fitLayouts` has seen to it that types say where things lie. */
import { definitionOf, type Global, rootOf, type Value } from "../../../ir/module.js";
import {
  type ArrayType,
  type PointerType,
  pointeeOf,
  type StructType,
  u32,
  type VectorType,
} from "../../../ir/types.js";
import type { Spelling } from "../dialect.js";
import {
  assignment,
  atom,
  type Expression,
  infix,
  postfix,
  prefix,
  subscript,
} from "../expression.js";
import { type Dereference, isVolatile, type KernelDialect } from "./kernel-dialect.js";
import { plain } from "./literals.js";
import { laneOf, memberOf } from "./ops.js";

type Shared = Spelling<KernelDialect>;

export interface Place extends Expression {
  /** Inside one of an array of buffers, which one. */
  readonly bufferIndex?: Expression | undefined;
  /** For a lane of a vector, the same place as a scalar that has an address. */
  readonly alone?: Expression;
}

export function addressOf(place: Place): Expression {
  return (place as Partial<Dereference>).pointer ?? prefix("&", place.alone ?? place);
}

/** A buffer that is one array is a pointer to its first element. */
export function isBarePointer(pointer: Value): boolean {
  return (
    pointer.kind === "global" && Boolean(pointer.binding) && pointer.type.pointee.kind === "array"
  );
}

export const extract: Shared = ([whole], { args, attributes }, dialect) => {
  const [{ type }, index] = [args[0]!, attributes.index!];
  if (type.kind === "vector") return laneOf(whole, index);
  if (type.kind === "struct") return memberOf(dialect, whole, type, index);
  return dialect.indexed(type, whole, atom(String(index)));
};

export const member: Shared = ([base], { args, attributes }, dialect): Place => {
  const name = dialect.membersOf(pointeeOf(args[0]!.type) as StructType)[attributes.index!];
  const { pointer, bufferIndex } = base as Partial<Dereference> & Place;
  return { ...(pointer ? postfix(pointer, `->${name}`) : postfix(base, `.${name}`)), bufferIndex };
};

export const element: Shared = ([base, spelled], { args }, dialect): Place => {
  const [pointer, value] = args as [Value, Value];
  const [type, index] = [pointeeOf(pointer.type), plain(value, spelled)];
  if (isBarePointer(pointer)) return subscript(base, index);
  if (type.kind !== "vector") return dialect.indexed(type, base, index);
  const cast = `(${dialect.qualifiers(pointer)} ${dialect.laneName(type as VectorType)}*)`;
  const alone = subscript(prefix(cast, addressOf(base)), index);
  const hasName = value.kind === "scalar" && value.value >= 0 && value.value < type.length;
  return hasName && !isVolatile(pointer) ? { ...laneOf(base, Number(value.value)), alone } : alone;
};

export const store: Shared = ([place, value], { args }) => {
  // A store to a named lane rewrites the whole vector, which would race with the other lanes'.
  const isShared = (args[0]!.type as PointerType).space !== "private";
  return assignment((isShared && (place as Place).alone) || place, value);
};

export const arrayLength: Shared = ([place], { args }, dialect) => {
  const [pointer] = args as [Value];
  const step = definitionOf(pointer, "member");
  const struct = step && (pointeeOf(step.args[0]!.type) as StructType);
  const offset = struct ? struct.members[step.attributes.index!]!.offset : 0;
  const { bufferIndex } = place as Place;
  const hidden = dialect.parameters.hidden(rootOf(pointer) as Global, "byteLength");
  const bytes = bufferIndex ? subscript(hidden, bufferIndex) : hidden;
  const rest = offset === 0 ? bytes : infix(bytes, "-", atom(String(offset)));
  const { stride } = pointeeOf(pointer.type) as ArrayType;
  return dialect.cast(u32, stride === 1 ? rest : infix(rest, "/", atom(String(stride))));
};
