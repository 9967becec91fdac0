/** Overload resolution, which operators and built-in functions share. */
import type { Attributes } from "../../../ir/attributes.js";
import type { Builder } from "../../../ir/builder.js";
import type { Value } from "../../../ir/module.js";
import type { Operands } from "../../../ir/ops/row.js";
import type { OpName } from "../../../ir/ops/table.js";
import { invalid } from "../../common/errors.js";
import { spreadScalars } from "../../common/lanes.js";
import { type Context, stageOf, type Typed, typed } from "../context.js";
import { checkFinite, convert } from "../conversions.js";
import { bool, converts, laneOf, listTypes, type Scalar, type Type, withLane } from "../types.js";

/**
 * A type in terms of T, the overload's own. T has the shape of the first argument that is no
 * scalar, and the first of the overload's lanes with which every argument converts.
 */
export type Pattern = (t: Type, args: readonly Typed[]) => Type;

export type Build = (b: Builder, args: Operands, result: Type) => Value;

/** Reports the arguments, as far as they are const-expressions, on which there is no result. */
export type Check = (context: Context, args: readonly [Typed, Typed, Typed, Typed]) => void;

export interface Overload {
  readonly lanes: readonly Scalar[];
  readonly takes: readonly Pattern[];
  readonly build: Build;
  /** The default is T. */
  readonly gives?: Pattern;
  /** What T may be. The default is a scalar or a vector. */
  readonly shapes?: readonly Type["kind"][];
  readonly check?: Check;
  /** It is no const-expression, whatever its arguments. */
  readonly runtime?: boolean;
}

export const T: Pattern = (t) => t;
export const LANE: Pattern = (t) => laneOf(t)!;
export const BOOLS: Pattern = lanesOf(bool);
export const VECTORS = { shapes: ["vector"] } as const;
export const MATRICES = { shapes: ["matrix"] } as const;
const SCALARS_AND_VECTORS = ["scalar", "vector"];

/** As many of `lane` as T has lanes. */
export function lanesOf(lane: Scalar): Pattern {
  return (t) => withLane(t, lane);
}

export function exactly(type: Type): Pattern {
  return () => type;
}

export function emit(op: OpName, attributes?: Attributes): Build {
  return (b, args) => b.op(op, [...args], attributes);
}

/** As `emit`, with scalars repeated to match any vector. */
export function emitSpread(op: OpName): Build {
  return (b, args) => b.op(op, spreadScalars(b, args));
}

/** An op on `arity` operands that are all T. */
export function alike(
  op: OpName,
  lanes: readonly Scalar[],
  arity: number,
  details: Partial<Overload> = {},
): Overload {
  return { lanes, takes: Array(arity).fill(T), build: emit(op), ...details };
}

export function applyOverload(
  context: Context,
  name: string,
  overloads: readonly Overload[],
  args: readonly Typed[],
): Typed {
  const shape = args.find(({ type }) => type.kind !== "scalar")?.type ?? bool;
  for (const overload of overloads) {
    const { lanes, takes, gives = T, shapes = SCALARS_AND_VECTORS } = overload;
    if (takes.length !== args.length || !shapes.includes(shape.kind)) continue;
    const stage = overload.runtime ? "runtime" : stageOf(args);
    for (const lane of lanes) {
      const t = withLane(shape, lane);
      if (laneOf(t) !== lane || (lane.abstract && stage !== "const")) continue;
      if (!args.every(({ type }, index) => converts(type, takes[index]!(t, args)))) continue;
      const converted = args.map((arg, index) => convert(context, arg, takes[index]!(t, args)));
      overload.check?.(context, converted as [Typed, Typed, Typed, Typed]);
      const result = gives(t, args);
      const values = converted.map(({ value }) => value) as [Value, Value, Value, Value];
      return checkFinite(context, typed(result, overload.build(context.b, values, result), stage));
    }
  }
  throw invalid(`${name} cannot take ${listTypes(args)}`);
}
