/** Access paths, loads and stores. */
import {
  definitionOf,
  type Global,
  type Instruction,
  rootOf,
  type Value,
} from "../../ir/module.js";
import {
  type ArrayType,
  f16,
  type IndexedType,
  type PointerType,
  pointeeOf,
  type StructType,
  type Type,
  u32,
} from "../../ir/types.js";
import { plain } from "../text/c-family/literals.js";
import {
  assignment,
  atom,
  call,
  type Expression,
  infix,
  postfix,
  prefix,
  subscript,
} from "../text/expression.js";
import { type Context, type CudaSpelling, cast, helper } from "./context.js";
import { bareArrayOf, LANE_NAMES } from "./types.js";

/** A place that is reached through a pointer, so that a member of it takes `->`. */
interface Dereference extends Expression {
  readonly pointer: Expression;
}

/** A place inside one of an array of buffers. */
interface InBuffers extends Expression {
  readonly bufferIndex?: Expression | undefined;
}

export function placeAt(pointer: Expression, pointee: Type): Expression {
  if (bareArrayOf(pointee)) return pointer;
  const place: Dereference = { ...prefix("*", pointer), pointer };
  return place;
}

export function addressOf(place: Expression): Expression {
  return (place as Partial<Dereference>).pointer ?? prefix("&", place);
}

/** Only the host can tell how memory is laid out, so the rest is as C++ would have it. */
export function hasHostLayout(pointer: Value): boolean {
  const { space } = pointer.type as PointerType;
  return space !== "private" && space !== "workgroup";
}

/** Whether each access must reach memory that other workgroups see. */
export function isVolatile(pointer: Value): boolean {
  const root = rootOf(pointer);
  if (root.kind !== "global") return false;
  return Boolean(root.volatile || (root.coherent && root.type.space === "storage"));
}

/** A built-in variable, which has a vector type of CUDA's own. */
interface BuiltIn extends Expression {
  readonly variable: Expression;
}

export function builtIn(name: string): CudaSpelling {
  const variable = atom(name);
  return (_, { result }, { types }): BuiltIn => ({
    variable,
    rank: variable.rank,
    // Most uses take one lane, and must not cause the vector type to be defined.
    get text(): string {
      return `${types.name(result.type)}{${name}.x, ${name}.y, ${name}.z}`;
    },
  });
}

export const spellExtract: CudaSpelling = ([whole], { args, attributes }, { types }) => {
  const [{ type }, index] = [args[0]!, attributes.index!];
  const lanes = (whole as Partial<BuiltIn>).variable ?? whole;
  if (type.kind === "vector") return postfix(lanes, `.${LANE_NAMES[index]}`);
  if (type.kind === "struct") return postfix(whole, `.${types.layout(type).byMember[index]!.name}`);
  return postfix(whole, `[${index}]`);
};

export const spellMember: CudaSpelling = ([base], instruction, context) => {
  const { bufferIndex } = base as InBuffers;
  const place: InBuffers = { ...memberOf(base, instruction, context), bufferIndex };
  return place;
};

function memberOf(
  base: Expression,
  { args, attributes }: Instruction,
  context: Context,
): Expression {
  const struct = pointeeOf(args[0]!.type) as StructType;
  if (bareArrayOf(struct)) return base;
  const { type, offset } = struct.members[attributes.index!]!;
  const field = context.types.layout(struct).byMember[attributes.index!]!;
  if (field.offset === offset || !hasHostLayout(args[0]!)) {
    const { pointer } = base as Partial<Dereference>;
    return pointer ? postfix(pointer, `->${field.name}`) : postfix(base, `.${field.name}`);
  }
  const at = helper(
    context,
    "template <typename T> T& at(const void* base, int offset)",
    "return *(T*)((char*)base + offset);",
  );
  const place = call(`${at}<${context.types.name(type)}>`, addressOf(base), atom(String(offset)));
  return bareArrayOf(type) ? addressOf(place) : place;
}

export const spellElement: CudaSpelling = ([base, spelled], instruction, context) => {
  const [pointer, value] = instruction.args as [Value, Value];
  const [array, index] = [pointeeOf(pointer.type), plain(value, spelled)];
  if (array.kind === "buffers") return bufferOf(base, index, instruction, context);
  const { element, stride, kind, length } = array as IndexedType;
  if (kind === "vector") {
    const lanes = LANE_NAMES.slice(0, length);
    const lane = value.kind === "scalar" ? lanes[Number(value.value)] : undefined;
    return lane ? postfix(base, `.${lane}`) : subscript(addressOf(postfix(base, ".x")), index);
  }
  if (!hasHostLayout(pointer) || stride === context.types.extent(element).size) {
    return subscript(base, index);
  }
  const strided = helper(
    context,
    "template <long long Stride, typename T> T& strided(T& first, long long index)",
    "return *(T*)((char*)&first + index * Stride);",
  );
  return call(`${strided}<${stride}>`, subscript(base, atom("0")), index);
};

function bufferOf(
  table: Expression,
  index: Expression,
  { args, attributes, result }: Instruction,
  context: Context,
): InBuffers {
  let bufferIndex = index;
  // `guardBounds` cannot clamp to a count that only the launch knows.
  if (!attributes.unchecked) {
    const count = context.bindings.hidden(args[0] as Global, "bufferCount");
    const last = infix(count, "-", atom("1u"));
    bufferIndex = call("min", cast(context, u32, index), last);
  }
  const aligned = helper(
    context,
    "template <typename T> T* hd_buffer(T* address)",
    "return (T*)__builtin_assume_aligned(address, 16);",
  );
  const pointer = call(aligned, subscript(table, bufferIndex));
  return { ...placeAt(pointer, pointeeOf(result.type)), bufferIndex };
}

export const spellArrayLength: CudaSpelling = ([place], { args }, context) => {
  const [pointer] = args as [Value];
  let offset = 0;
  for (
    let step = definitionOf(pointer, "member");
    step;
    step = definitionOf(step.args[0]!, "member")
  ) {
    offset += (pointeeOf(step.args[0]!.type) as StructType).members[step.attributes.index!]!.offset;
  }
  const { bufferIndex } = place as InBuffers;
  const hidden = context.bindings.hidden(rootOf(pointer) as Global, "byteLength");
  const bytes = bufferIndex ? subscript(hidden, bufferIndex) : hidden;
  const rest = offset === 0 ? bytes : infix(bytes, "-", atom(String(offset)));
  const { stride } = pointeeOf(pointer.type) as ArrayType;
  return cast(context, u32, stride === 1 ? rest : infix(rest, "/", atom(String(stride))));
};

/** A volatile access is of one scalar: `splitAccesses` has seen to that. */
function volatilePlace(place: Expression, type: Type, context: Context): Expression {
  const name = helper(
    context,
    "template <typename T> volatile T& hd_volatile(T& place)",
    "return place;",
  );
  return call(name, type === f16 ? postfix(place, ".bits") : place);
}

export const spellLoad: CudaSpelling = ([place], { args, result }, context) => {
  if (!isVolatile(args[0]!)) return place;
  const value = volatilePlace(place, result.type, context);
  return result.type === f16
    ? atom(`${context.types.name(f16)}{${value.text}}`)
    : cast(context, result.type, value);
};

export const spellStore: CudaSpelling = ([place, value], { args }, context) => {
  if (!isVolatile(args[0]!)) return assignment(place, value);
  const { type } = args[1]!;
  const stored = type === f16 ? postfix(value, ".bits") : value;
  return assignment(volatilePlace(place, type, context), stored);
};
