import type { AttributeName, Attributes } from "../attributes.js";
import type { Builder } from "../builder.js";
import type { Instruction, Value } from "../module.js";
import { normalizer, type Scalar, usesBigInt } from "../scalar.js";
import type { ScalarType, Type } from "../types.js";

type Effect =
  /** Depends on its operands and on who runs it, never traps, and may be moved, merged or dropped. */
  | "pure"
  /** Makes fresh memory: may be dropped if unused, but never merged. */
  | "allocate"
  /** Reads memory. */
  | "read"
  /** Writes or orders memory. */
  | "write"
  /** Depends on which lanes are active: may be dropped, but never leaves its region. */
  | "convergent"
  /** Convergent, and orders memory too. */
  | "barrier"
  /** Holds regions, or calls a function: its effects are theirs. */
  | "construct"
  | "terminator";

/**
 * Gives the result type, or undefined for no result, and throws `InvalidIr` if the operands do not
 * suit. `declared` is the result type for ops whose operands do not imply it.
 */
export type Signature = (
  operands: readonly Type[],
  attributes: Attributes,
  declared: Type | undefined,
) => Type | undefined;

export type LaneFunction<Result = Scalar> = (a: Scalar, b: Scalar, c: Scalar) => Result;

/** `operand` is the type of a lane of the first operand, and `result` of the result. */
export type Evaluator = (operand: ScalarType, result: ScalarType) => LaneFunction;

export type Expansion = (b: Builder, operands: Operands, instruction: Instruction) => Value;

/** The signature has checked how many there are. */
export type Operands = readonly [Value, Value, Value, Value];

/**
 * Everything that the IR knows about an op. A pure op means what `evaluate` computes or, failing
 * that, what `expand` builds. A target spells an op, or has it expanded.
 */
export interface OpRow {
  /** Absent for control flow, which the builder and the verifier treat by hand. */
  readonly signature?: Signature;
  readonly effect: Effect;
  /** On vectors it works on each lane by itself. */
  readonly lanewise?: boolean;
  readonly commutative?: boolean;
  readonly required?: readonly AttributeName[];
  readonly optional?: readonly AttributeName[];
  readonly evaluate?: Evaluator;
  /** For the checker: the operands on which an `unchecked` instruction is undefined. */
  readonly undefinedIf?: (operand: ScalarType, result: ScalarType) => LaneFunction<boolean>;
  /** Builds the same result from other ops, for any operands that the signature accepts. */
  readonly expand?: Expansion;
  /**
   * Set where devices may differ from `evaluate` on floats: for moderate operands by about this many
   * units in the last place, or near a zero of the function by as many of 1.0's.
   */
  readonly ulps?: number;
  /** Who is sure to get the same result, at best, whatever the operands. Absent, they decide. */
  readonly sameAcross?: "workgroup" | "subgroup" | "invocation";
}

export function defineOps<Name extends string>(rows: Record<Name, OpRow>): Record<Name, OpRow> {
  return rows;
}

type RowDetails = Omit<OpRow, "signature" | "effect">;

export function pure(signature: Signature, details: RowDetails = {}): OpRow {
  return { signature, effect: "pure", ...details };
}

export function lanewise(signature: Signature, details: RowDetails): OpRow {
  return pure(signature, { lanewise: true, ...details });
}

interface Cases {
  /** Bools, and integers of up to 32 bits. */
  readonly int?: (a: number, b: number, type: ScalarType) => number;
  /** 64-bit integers. */
  readonly long?: (a: bigint, b: bigint, type: ScalarType) => bigint;
  readonly float?: (a: number, b: number, type: ScalarType) => number;
}

/** An evaluator from one function for each way of holding a scalar. It wraps or rounds for them. */
export function byType(cases: Cases): Evaluator {
  return (operand: ScalarType, result: ScalarType): LaneFunction => {
    const integer = usesBigInt(operand) ? cases.long : cases.int;
    const chosen = operand.family === "float" ? cases.float : integer;
    const compute = chosen as (a: Scalar, b: Scalar, type: ScalarType) => Scalar;
    const normalize = normalizer(result);
    return (a: Scalar, b: Scalar): Scalar => normalize(compute(a, b, operand));
  };
}
