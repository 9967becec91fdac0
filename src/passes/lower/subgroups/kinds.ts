/** Tells the kinds of subgroup instruction apart. */

import type { Instruction } from "../../../ir/module.js";
import { type OpName, opsLike } from "../../../ir/ops/table.js";
import { everyInstruction } from "../../../ir/properties.js";

export const SHUFFLES: ReadonlySet<OpName> = new Set<OpName>([
  "subgroup.shuffle",
  "subgroup.shuffleXor",
  "subgroup.shuffleUp",
  "subgroup.shuffleDown",
]);

const AMONG_LANES = opsLike(/^subgroup\./);
const ABOUT_LANES = opsLike(/^(subgroup|lane|ballot\.)/);

/** Whether its result depends on which lanes are active. */
export function isSubgroupOp({ op }: Instruction): boolean {
  return AMONG_LANES.has(op);
}

export function isSubgroupBarrier({ op, attributes }: Instruction): boolean {
  return op === "barrier" && attributes.execution === "subgroup";
}

/** Whether it matters which lanes reach it together. */
export function needsCompany(instruction: Instruction): boolean {
  return isSubgroupOp(instruction) || isSubgroupBarrier(instruction);
}

export function concernsSubgroups(instruction: Instruction): boolean {
  return ABOUT_LANES.has(instruction.op) || isSubgroupBarrier(instruction);
}

export const NO_SUBGROUP_OPS = everyInstruction(
  "no-subgroup-ops",
  (found) => !concernsSubgroups(found),
);
