/** Keeps multiplications from fusing with additions, where a source asks for that. */
import type { Builder } from "../../ir/builder.js";
import type { Instruction, Region, Value } from "../../ir/module.js";
import { expandOnce, OPS, type OpName } from "../../ir/ops/table.js";
import { rewrite } from "../../ir/rewrite.js";
import { isFloat, isInt } from "../../ir/types.js";

/** Ops that hide a multiplication and an addition, and have no `precise` form. */
const CONTRACTIBLE: ReadonlySet<OpName> = new Set<OpName>([
  "mix",
  "smoothstep",
  "dot",
  "length",
  "distance",
  "normalize",
  "cross",
  "faceForward",
  "reflect",
  "refract",
  "matrixProduct",
  "outerProduct",
  "determinant",
  "inverse",
]);

/** Makes each float operation in the region round by itself. */
export function forbidContraction(region: Region): void {
  rewrite(region, keepApart, true);
}

function keepApart(instruction: Instruction, b: Builder): Value | undefined {
  const { op, attributes } = instruction;
  if (CONTRACTIBLE.has(op) && !isInt(instruction.result.type)) return expandOnce(b, instruction);
  if (OPS[op].optional?.includes("precise") && isFloat(instruction.result.type)) {
    instruction.attributes = { ...attributes, precise: true };
  }
  return undefined;
}
