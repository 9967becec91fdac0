import type { Builder } from "../../ir/builder.js";
import { definitionOf, type Instruction, type Module, type Value } from "../../ir/module.js";
import type { OpName } from "../../ir/ops/table.js";
import { resolveArgs } from "../../ir/rewrite.js";

type Operands = readonly [Value, Value, Value];

/**
 * Gives a simpler value for an instruction's result, or undefined and builds nothing. A commutative
 * op has any constant on the right. What a rule builds is folded in turn.
 */
export type Rule = (
  b: Builder,
  operands: Operands,
  instruction: Instruction,
  module: Module,
) => Value | undefined;

/** The operands of the instruction that made `value`, if it has that op. */
export function operandsOf(value: Value, op: OpName): Operands | undefined {
  const definition = definitionOf(value, op);
  if (definition && op !== "construct") resolveArgs(definition);
  return definition?.args as Operands | undefined;
}
