/** Value constructors and `bitcast`. */
import { zeroOf } from "../../ir/constants.js";
import { invalid } from "../common/errors.js";
import { type Context, stageOf, type Typed, typed } from "./context.js";
import { checkFinite, constLanes, convert } from "./conversions.js";
import {
  abstractFloat,
  abstractInt,
  arrayOf,
  bool,
  commonType,
  concrete,
  converts,
  f16,
  laneOf,
  listTypes,
  type Matrix,
  matrixOf,
  type Type,
  u32,
  type Vector,
  vectorOf,
  withLane,
} from "./types.js";

/** The type that `vec3`, `mat2x2` or `array` makes without a template list. */
export function inferType(name: string, args: readonly Typed[]): Type | undefined {
  const fail = (): never => {
    throw invalid(`${name} cannot be made of ${listTypes(args)}`);
  };
  if (name === "array") {
    const element = commonType(args.map(({ type }) => type));
    return element?.constructible ? arrayOf(element, args.length) : fail();
  }
  const [, length, columns, rows] = /^(?:vec([234])|mat([234])x([234]))$/.exec(name) ?? [];
  if (!length && !columns) return undefined;
  if (length && args.length === 0) return vectorOf(abstractInt, Number(length));
  const lane = commonType(args.map(({ type }) => laneOf(type) ?? fail())) ?? fail();
  if (length) return vectorOf(lane, Number(length));
  const float = lane === abstractInt ? abstractFloat : lane;
  if (float.ir.family !== "float") fail();
  return matrixOf(vectorOf(float, Number(rows)), Number(columns));
}

export function construct(context: Context, type: Type, args: readonly Typed[]): Typed {
  if (!type.constructible) throw invalid(`${type.name} has no constructor`);
  if (args.length === 0) return typed(type, zeroOf(type.ir), "const");
  const [first] = args as [Typed];
  const isNumeric = type.kind !== "array" && type.kind !== "struct";
  if (isNumeric && args.length === 1 && withLane(first.type, laneOf(type)!) === type) {
    return convert(context, first, type);
  }
  const parts = partsFor(context, type, args);
  if (!parts) throw invalid(`${type.name} cannot be made of ${listTypes(args)}`);
  const values = parts.map(({ value }) => value);
  return typed(type, context.b.construct(type.ir, values), stageOf(args));
}

function partsFor(context: Context, type: Type, args: readonly Typed[]): Typed[] | undefined {
  switch (type.kind) {
    case "vector":
      return match(context, components(context, type, args), type.length, () => type.element);
    case "matrix":
      return match(context, columnsOf(context, type, args), type.length, () => type.element);
    case "array":
      return match(context, args, type.length!, () => type.element);
    case "struct":
      return match(context, args, type.members.length, (index) => type.members[index]!.type);
    default:
      return undefined;
  }
}

function match(
  context: Context,
  parts: readonly Typed[],
  count: number,
  typeAt: (index: number) => Type,
): Typed[] | undefined {
  const fits = parts.length === count && parts.every(({ type }, at) => converts(type, typeAt(at)));
  return fits ? parts.map((part, index) => convert(context, part, typeAt(index))) : undefined;
}

function components({ b }: Context, vector: Vector, args: readonly Typed[]): Typed[] {
  if (args.length === 1 && args[0]!.type.kind === "scalar") {
    return Array(vector.length).fill(args[0]);
  }
  return args.flatMap((arg) => {
    const { type, value, stage } = arg;
    if (type.kind !== "vector") return [arg];
    return b.parts(value).map((lane) => typed(type.element, lane, stage));
  });
}

function columnsOf(context: Context, matrix: Matrix, args: readonly Typed[]): readonly Typed[] {
  const rows = matrix.element.length;
  if (args.length !== matrix.length * rows) return args;
  return Array.from({ length: matrix.length }, (_, column) => {
    return construct(context, matrix.element, args.slice(column * rows, (column + 1) * rows));
  });
}

export function bitcast(context: Context, type: Type, args: readonly Typed[]): Typed {
  const isNumeric = (side: Type): boolean => {
    return (side.kind === "scalar" || side.kind === "vector") && laneOf(side) !== bool;
  };
  const [arg] = args;
  const source = arg && isNumeric(arg.type) ? bitcastSource(arg, type) : undefined;
  if (args.length !== 1 || !source || !isNumeric(type)) {
    throw invalid(`bitcast<${type.name}> cannot take ${listTypes(args)}`);
  }
  const value = context.b.bitcast(convert(context, arg!, source).value, type.ir);
  return checkFinite(context, typed(type, value, arg!.stage));
}

/** The concrete type that the argument of a bitcast takes, which must be as large as the result. */
function bitcastSource(arg: Typed, result: Type): Type | undefined {
  const unsigned = laneOf(result) === u32 && constLanes(arg).every((lane) => lane >= 0);
  const candidates = [concrete(arg.type), withLane(arg.type, f16)];
  if (unsigned) candidates.unshift(withLane(arg.type, u32));
  return candidates.find((type) => converts(arg.type, type) && type.ir.size === result.ir.size);
}
