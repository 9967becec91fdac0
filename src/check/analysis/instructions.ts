/** Questions about the instructions of a prepared module. */

import { isAccess, isAtomic, mayWrite } from "../../ir/access.js";
import type { Instruction, Module } from "../../ir/module.js";
import { spaceOf } from "../../ir/module.js";
import { someInstruction, walk } from "../../ir/rewrite.js";
import type { Space } from "../../ir/types.js";

export function isWrite(instruction: Instruction): boolean {
  return isAccess(instruction) && mayWrite(instruction);
}

export function accessedSpace({ args }: Instruction): Space {
  return spaceOf(args[0]!);
}

export function verbOf(access: Instruction): string {
  if (isAtomic(access)) return isWrite(access) ? "atomic update" : "atomic read";
  return isWrite(access) ? "write" : "read";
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

export function isWorkgroupBarrier({ op, attributes }: Instruction): boolean {
  return op === "barrier" && attributes.execution !== "subgroup";
}
