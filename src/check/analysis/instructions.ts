/** Questions about the instructions of a prepared module. */

import { isAccess, isAtomic } from "../../ir/access.js";
import type { Instruction, Module } from "../../ir/module.js";
import { someInstruction, walk } from "../../ir/rewrite.js";
import type { PointerType } from "../../ir/types.js";

export { isAccess, isAtomic };

export function isWrite(instruction: Instruction): boolean {
  return isAccess(instruction) && !instruction.op.endsWith("load");
}

export function spaceOf({ args }: Instruction): PointerType["space"] {
  return (args[0]!.type as PointerType).space;
}

export function instructionsOf({ entry }: Module): Instruction[] {
  const all: Instruction[] = [];
  walk(entry.region, (instruction) => all.push(instruction));
  return all;
}

/** Whether some jump in a construct goes further than to its end. */
export function leavesBeyond(construct: Instruction): boolean {
  const inside = new Set([construct]);
  const leaves = (instruction: Instruction): boolean => {
    const { op, target, regions } = instruction;
    if (regions.length > 0) inside.add(instruction);
    return op === "return" || (target !== undefined && !inside.has(target));
  };
  return construct.regions.some((region) => someInstruction(region, leaves));
}
