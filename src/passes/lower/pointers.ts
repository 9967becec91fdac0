/** What the passes that rewrite memory have in common. */
import type { Instruction } from "../../ir/module.js";
import { OPS } from "../../ir/ops/table.js";

export function isPathStep({ op }: Instruction): boolean {
  return op === "element" || op === "member";
}

const ATOMICS = new Set(Object.keys(OPS).filter((op) => op.startsWith("atomic.")));

export function isAtomic({ op }: Instruction): boolean {
  return ATOMICS.has(op);
}

/** Whether it reads or writes what its first operand points to. */
export function isAccess(instruction: Instruction): boolean {
  return instruction.op === "load" || instruction.op === "store" || isAtomic(instruction);
}

/** Whether it is an access, or asks for the length of what its operand points to. */
export function follows(instruction: Instruction): boolean {
  return isAccess(instruction) || instruction.op === "arrayLength";
}
