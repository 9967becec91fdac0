/** Everything but control flow. */
import { InternalError } from "../../ir/error.js";
import type { Instruction, Value } from "../../ir/module.js";
import { OPS, type OpName } from "../../ir/ops/table.js";
import {
  f32,
  type IndexedType,
  i32,
  laneType,
  pointeeOf,
  type ScalarName,
  type ScalarType,
  type Type,
  u32,
} from "../../ir/types.js";
import type { Addresses } from "./addresses.js";
import type { Analysis } from "./analysis.js";
import {
  apply,
  bitcast,
  canApply,
  compareCounting,
  convert,
  extremum,
  retype,
  select,
} from "./arithmetic.js";
import { atomic } from "./atomics.js";
import { access, type Code, int, op, range } from "./code.js";
import { PARAMETERS } from "./frame.js";
import {
  type Gang,
  isUniform,
  type Lanes,
  laneZero,
  literal,
  scalar,
  scalarClass,
} from "./gang.js";
import { isPacked, leafRange, pack } from "./leaves.js";
import { load, store } from "./memory.js";
import { isVector, isWord, lowBits, MAX_I32 } from "./shapes.js";
import { all, any, ballot, permute, reduce, scan, shuffleLanes } from "./subgroup.js";
import type { Values } from "./values.js";

/**
 * A `print` calls `host.print(format, address, bytes)`. At the address lie 8 bytes for each scalar,
 * which start with it as a gang holds it.
 */
export interface PrintFormat {
  readonly text: readonly string[];
  /** The types of each operand's components. */
  readonly operands: readonly (readonly ScalarName[])[];
}

export interface Context {
  readonly gang: Gang;
  readonly analysis: Analysis;
  readonly values: Values;
  readonly addresses: Addresses;
  readonly uses: ReadonlyMap<Value, number>;
  readonly firstLane: Code;
  readonly groupId: readonly Code[];
  readonly prints: PrintFormat[];
}

/** Whether the writer takes an instruction that could be expanded. */
export function isSpelled({ op: name, args }: Instruction): boolean {
  if (name === "insert") return true;
  return OPS[name].lanewise === true && canApply(name, laneType(args[0]!.type));
}

const MIRRORED: Partial<Record<OpName, OpName>> = {
  eq: "eq",
  ne: "ne",
  lt: "gt",
  le: "ge",
  gt: "lt",
  ge: "le",
};

/** The leaves of the instruction's result, if it has one that is not a pointer. */
export function compute(context: Context, instruction: Instruction): readonly Lanes[] {
  const { gang, values, addresses } = context;
  const { op: name, args, attributes, result } = instruction;
  const [first, second] = args as [Value, Value];
  switch (name) {
    case "element":
    case "member":
      return [];
    case "variable":
      if (first && first.kind !== "undef") {
        store(gang, addresses.pathOf(result), first.type, values.get(first));
      }
      return [];
    case "load":
      return load(gang, addresses.pathOf(first), result.type);
    case "store":
      store(gang, addresses.pathOf(first), second.type, values.get(second));
      return [];
    case "arrayLength":
      return [addresses.lengthOf(addresses.pathOf(first), pointeeOf(first.type) as IndexedType)];
    case "barrier":
    case "fence":
      if (attributes.scope === "device" && attributes.memory !== "none") {
        gang.emit(op("atomic.fence"), 0);
      }
      return [];
    case "localIndex":
      return [
        { ...gang.scalar(u32, context.firstLane), offsets: context.analysis.shape(result).offsets },
      ];
    case "groupId":
      return context.groupId.map((id) => scalar(u32, id));
    case "groupCount":
      return range(3).map((axis) =>
        gang.scalar(u32, gang.frame.word(PARAMETERS.groups + axis * 4)),
      );
    case "construct":
    case "extract":
    case "insert":
      return composite(
        gang,
        instruction,
        args.map((arg) => values.get(arg)),
      );
    case "print":
      print(context, instruction);
      return [];
  }
  if (name.startsWith("atomic.")) {
    const type = pointeeOf(first.type) as ScalarType;
    const operands = args.slice(1).map((arg) => values.one(arg));
    const old = atomic(
      gang,
      name,
      addresses.pathOf(first),
      type,
      operands,
      context.uses.has(result),
    );
    return old ? [old] : [];
  }
  if (OPS[name].effect === "convergent") return convergent(context, instruction);
  return lanewise(context, instruction);
}

function components(gang: Gang, type: Type, leaves: readonly Lanes[]): readonly Lanes[] {
  if (!isPacked(type, gang.width)) return leaves;
  return range(4).map((lane) => scalar(leaves[0]!.type, gang.lane(leaves[0]!, lane)));
}

function composite(
  gang: Gang,
  instruction: Instruction,
  operands: (readonly Lanes[])[],
): readonly Lanes[] {
  const { op: name, args, attributes, result } = instruction;
  let leaves = operands.flat();
  if (name !== "construct") {
    const { type } = args[0]!;
    const whole = components(gang, type, operands[0]!);
    const [start, count] = leafRange(type, attributes.index!, gang.width);
    if (name === "extract") return whole.slice(start, start + count);
    leaves = [...whole.slice(0, start), ...operands[1]!, ...whole.slice(start + count)];
  }
  return isPacked(result.type, gang.width) ? [pack(gang, leaves)] : leaves;
}

function lanewise(context: Context, instruction: Instruction): readonly Lanes[] {
  const { gang, values, analysis } = context;
  const { op: name, args, attributes, result } = instruction;
  const shape = analysis.shape(result);
  const unchecked = attributes.unchecked === true;
  const operands = args.map((arg) =>
    isVector(shape) ? values.get(arg) : values.get(arg).map(laneZero),
  );
  const counting = isVector(shape) ? compareWithBound(context, instruction) : undefined;
  if (counting) return [counting];
  const natural = isVector(shape) ? withCheaperSign(context, instruction) : undefined;
  if (natural) return [natural];
  return operands.at(-1)!.map((_, leaf): Lanes => {
    const [a, b, c] = operands.map((leaves) => leaves[leaf] ?? leaves[0]!) as [Lanes, Lanes, Lanes];
    let value: Lanes;
    if (name === "select") value = select(gang, a, b, c);
    else if (name === "convert") value = convert(gang, a, laneType(result.type));
    else if (name === "bitcast") value = bitcast(gang, a, laneType(result.type));
    else if (name === "min" || name === "max") value = extremum(gang, name, a, b, unchecked);
    else if (canApply(name, a.type)) value = b ? apply(gang, name, a, b) : apply(gang, name, a);
    else throw new InternalError(`${name} must be lowered before it is written as WebAssembly`);
    return shape.offsets ? { ...scalar(value.type, value.parts), offsets: shape.offsets } : value;
  });
}

/** On numbers below 2 ** 31 the sign makes no difference, except to what vectors do quickly. */
function withCheaperSign(
  { gang, values, analysis }: Context,
  { op: name, args, result }: Instruction,
): Lanes | undefined {
  if (!args.every((arg) => isWord(arg.type) && analysis.shape(arg).max <= MAX_I32)) {
    return undefined;
  }
  const divides = name === "div" || name === "rem";
  const type = divides ? u32 : i32;
  const [a, b] = args.map((arg) =>
    arg.kind === "scalar" ? literal(type, arg.value) : retype(values.one(arg), type),
  );
  if (name === "convert" && result.type === f32) return convert(gang, a!, f32);
  return divides || MIRRORED[name]
    ? retype(apply(gang, name, a!, b!), laneType(result.type))
    : undefined;
}

/** The test `index < length`, and its like. */
function compareWithBound(
  { gang, values, analysis }: Context,
  { op: name, args }: Instruction,
): Lanes | undefined {
  if (!MIRRORED[name]) return undefined;
  const side = args.findIndex((arg) => {
    const shape = analysis.shape(arg);
    const counts = shape.offsets?.every((offset, lane) => offset === lane);
    return counts && lowBits(shape, gang.width, Math.min(shape.known, 31));
  });
  if (side < 0 || !isUniform(values.one(args[1 - side]!))) return undefined;
  const start = laneZero(values.one(args[side]!));
  return compareCounting(
    gang,
    side === 0 ? name : MIRRORED[name],
    start,
    values.one(args[1 - side]!),
  );
}

function convergent(
  { gang, values, analysis }: Context,
  { op: name, args, attributes }: Instruction,
): readonly Lanes[] {
  const leaves = values.get(args[0]!);
  const combine = attributes.combine!;
  switch (name) {
    case "subgroup.all":
      return [all(gang, leaves[0]!)];
    case "subgroup.any":
      return [any(gang, leaves[0]!)];
    case "subgroup.ballot":
      return ballot(gang, leaves[0]!);
    case "subgroup.reduce":
      return leaves.map((leaf) => reduce(gang, combine, leaf, attributes.cluster));
    case "subgroup.inclusiveScan":
    case "subgroup.exclusiveScan":
      return leaves.map((leaf) => scan(gang, combine, leaf, name === "subgroup.exclusiveScan"));
    case "subgroup.shuffle": {
      const { offsets, known, low } = analysis.shape(args[1]!);
      if (!offsets || 2 ** known < gang.width) {
        return leaves.map((leaf) => shuffleLanes(gang, leaf, values.one(args[1]!)));
      }
      return leaves.map((leaf) =>
        permute(gang, leaf, (lane) => (low + offsets[lane]!) & (gang.width - 1)),
      );
    }
    default:
      throw new InternalError(`${name} must be lowered before it is written as WebAssembly`);
  }
}

function print({ gang, values, prints }: Context, { args, attributes }: Instruction): void {
  const operands = args.map((arg) => components(gang, arg.type, values.get(arg)));
  const types = operands.map((leaves) => leaves.map(({ type }) => type.name));
  const format = prints.push({ text: attributes.text!, operands: types }) - 1;
  const bytes = operands.flat().length * 8;
  const offset = gang.frame.reserve(bytes);
  const callee = {
    from: "host",
    name: "print",
    parameters: ["i32", "i32", "i32"],
    results: [],
  } as const;
  gang.eachLane(operands.flat(), undefined, (lanes) => {
    for (const [at, { type, parts }] of lanes.entries()) {
      gang.emit(access(`${scalarClass(type)}.store`, offset + at * 8, gang.frame.base, parts));
    }
    gang.emit(gang.call(callee, [int(format), gang.frame.address(offset), int(bytes)]));
    return undefined;
  });
}
