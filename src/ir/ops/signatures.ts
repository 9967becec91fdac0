/** The pieces that signatures are made of. */
import { InvalidIr } from "../invalid.js";
import {
  bool,
  familyOf,
  isBool,
  isFloat,
  isInt,
  isSized,
  type Type,
  typeName,
  withLanes,
} from "../types.js";
import type { Signature } from "./row.js";

export interface Constraint {
  readonly description: string;
  /** `first` is the type of the first operand. */
  accepts(type: Type, first: Type): boolean;
}

export function constraint(description: string, accepts: Constraint["accepts"]): Constraint {
  return { description, accepts };
}

export function exactly(wanted: Type): Constraint {
  return constraint(typeName(wanted), (type) => type === wanted);
}

export const SAME = constraint("of the first operand's type", (type, first) => type === first);
export const VALUE = constraint("a value of fixed size", isSized);
export const INTS = constraint("an integer or a vector of them", isInt);
export const FLOATS = constraint("a float or a vector of them", isFloat);
export const BOOLS = constraint("a bool or a vector of them", isBool);
export const LANES = constraint("a scalar or a vector", (type) => familyOf(type) !== undefined);
export const NUMBERS = constraint("a number or a vector of them", (t) => isInt(t) || isFloat(t));
export const BITS = constraint("made of integers or bools", (t) => isInt(t) || isBool(t));
export const INDEX = constraint("an integer", (type) => type.kind === "scalar" && isInt(type));
export const POINTER = constraint("a pointer", (type) => type.kind === "pointer");

/** As many lanes as the first operand, each of type `lane`. */
export function lanesOf(lane: Type & { kind: "scalar" }): Constraint {
  const description = `as many of ${lane.name} as the first operand has lanes`;
  return constraint(description, (type, first) => type === withLanes(first, lane));
}

export function checkOperands(operands: readonly Type[], wanted: readonly Constraint[]): void {
  if (operands.length !== wanted.length) {
    throw new InvalidIr(`expected ${wanted.length} operands, not ${operands.length}`);
  }
  for (let index = 0; index < wanted.length; index++) {
    const { accepts, description } = wanted[index]!;
    const type = operands[index]!;
    if (accepts(type, operands[0]!)) continue;
    const others = operands.length > 1 ? ` (operands: ${listTypes(operands)})` : "";
    throw new InvalidIr(
      `operand ${index + 1} must be ${description}, not ${typeName(type)}${others}`,
    );
  }
}

export function listTypes(types: readonly Type[]): string {
  return types.map((type) => typeName(type)).join(", ");
}

/** `result` is a type, a function of the first operand's type, or absent for no result. */
export function takes(
  wanted: readonly Constraint[],
  result?: Type | ((first: Type) => Type),
): Signature {
  return (operands: readonly Type[]): Type | undefined => {
    checkOperands(operands, wanted);
    return typeof result === "function" ? result(operands[0]!) : result;
  };
}

export function same(first: Type): Type {
  return first;
}

export function boolLanes(first: Type): Type {
  return withLanes(first, bool);
}

export function unary(operand: Constraint): Signature {
  return takes([operand], same);
}

export function binary(operand: Constraint): Signature {
  return takes([operand, SAME], same);
}

export function ternary(operand: Constraint): Signature {
  return takes([operand, SAME, SAME], same);
}

export function requireDeclared(declared: Type | undefined): Type {
  if (!declared) throw new InvalidIr("the result type must be given");
  return declared;
}
