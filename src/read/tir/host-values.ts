/** Computes on the host a value that depends only on constants and scalar parameters. */
import { type Constant, isConstant } from "../../ir/constants.js";
import { evaluate } from "../../ir/evaluate.js";
import { definitionOf, terminatorOf, type Value } from "../../ir/module.js";

const MAX_DEPTH = 1024;

/** Gives undefined if the value depends on anything but `known`. */
function hostValue(value: Value, known: ReadonlyMap<Value, Constant>): Constant | undefined {
  const found = new Map<Value, Constant | undefined>(known);

  function lookUp(wanted: Value, depth: number): Constant | undefined {
    if (isConstant(wanted)) return wanted;
    if (!found.has(wanted)) found.set(wanted, compute(wanted, depth + 1));
    return found.get(wanted);
  }

  function compute(wanted: Value, depth: number): Constant | undefined {
    const definition = definitionOf(wanted);
    if (!definition || depth > MAX_DEPTH) return undefined;
    const arms = definition.regions.map((region) => terminatorOf(region).args[0]!);
    const args = [...definition.args, ...arms].map((arg) => lookUp(arg, depth));
    if (!args.every((arg) => arg !== undefined)) return undefined;
    if (definition.op !== "if") return evaluate(definition, args);
    return args[0]!.kind === "scalar" && args[0]!.value ? args[1] : args[2];
  }

  return lookUp(value, 0);
}

export function hostNumber(
  value: Value,
  known: ReadonlyMap<Value, Constant> = new Map(),
): number | undefined {
  const result = hostValue(value, known);
  return result?.kind === "scalar" ? Number(result.value) : undefined;
}
