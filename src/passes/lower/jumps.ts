/** Finding the ways out of a construct. */
import { type Instruction, Local, type Region, terminatorOf } from "../../ir/module.js";
import type { Type } from "../../ir/types.js";

export interface Jump {
  readonly instruction: Instruction;
  /** The region that it ends. */
  readonly region: Region;
  /** How many constructs lie between it and the one that was searched. */
  readonly depth: number;
  /** Whether one of those is a loop. */
  readonly inLoop: boolean;
}

export interface Jumps {
  /** The exits that name the construct. */
  readonly own: Jump[];
  /** The jumps to constructs around it. */
  readonly escaping: Jump[];
}

export function jumpsOf(construct: Instruction): Jumps {
  const jumps: Jumps = { own: [], escaping: [] };
  if (construct.regions.length === 0) return jumps;
  const inside = new Set([construct]);
  const search = (region: Region, depth: number, inLoop: boolean): void => {
    for (const nested of region.body) {
      if (nested.regions.length > 0) inside.add(nested);
      for (const inner of nested.regions) search(inner, depth + 1, inLoop || nested.op === "loop");
    }
    const instruction = terminatorOf(region);
    const { op, target } = instruction;
    const jump = { instruction, region, depth, inLoop };
    if (op === "exit" && target === construct) jumps.own.push(jump);
    else if (target && !inside.has(target)) jumps.escaping.push(jump);
  };
  for (const region of construct.regions) search(region, 0, false);
  return jumps;
}

export function sameDestination(first: Instruction, second: Instruction): boolean {
  return first.op === second.op && first.target === second.target;
}

export function groupByDestination(jumps: readonly Jump[]): Jump[][] {
  const groups: Jump[][] = [];
  for (const jump of jumps) {
    const group = groups.find(([first]) => sameDestination(first!.instruction, jump.instruction));
    if (group) group.push(jump);
    else groups.push([jump]);
  }
  return groups;
}

/** The caller gives every exit an operand for it. */
export function addResult(construct: Instruction, type: Type, name?: string): Local {
  const result = new Local(type, construct, name);
  construct.results.push(result);
  return result;
}
