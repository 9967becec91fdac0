/** Which instructions make and follow pointers. */
import type { Instruction } from "./module.js";
import { type OpName, opsLike } from "./ops/table.js";

export function isPathStep({ op }: Instruction): boolean {
  return op === "element" || op === "member";
}

const ATOMICS = opsLike(/^atomic\./);

export function isAtomic({ op }: Instruction): boolean {
  return ATOMICS.has(op);
}

/** Whether it reads or writes what its first operand points to. */
export function isAccess(instruction: Instruction): boolean {
  return instruction.op === "load" || instruction.op === "store" || isAtomic(instruction);
}

export function isMatrixAccess({ op }: Instruction): boolean {
  return op === "cooperative.load" || op === "cooperative.store";
}

/** These need a pointer only as a place, and write nothing through it. */
const ONLY_READ: readonly OpName[] = [
  "arrayLength",
  "cooperative.load",
  "warp.address",
  "warp.copy",
];

/** Whether it is an access, or asks something else about what its first operand points to. */
export function follows(instruction: Instruction): boolean {
  const { op } = instruction;
  return isAccess(instruction) || op === "cooperative.store" || ONLY_READ.includes(op);
}

/** For an instruction that `follows` a pointer. */
export function mayWrite({ op }: Instruction): boolean {
  return op !== "load" && op !== "atomic.load" && !ONLY_READ.includes(op);
}
