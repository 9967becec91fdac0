/**
 * Tells the stores that a cooperative matrix's store is lowered to from the kernel's own. They
 * inherit its `Location`, so it is given one that nothing else shares.
 */

import { cloneModule } from "../../ir/clone.js";
import type { Location } from "../../ir/location.js";
import type { Instruction, Module } from "../../ir/module.js";
import { walk } from "../../ir/rewrite.js";
import { inline } from "../../passes/inline.js";
import { runPasses } from "../../passes/pass.js";

const marked = new WeakSet<Location>();

/** Gives a copy. It is inlined first, since inlining makes new locations. */
export function withMatrixStoresMarked(source: Module): Module {
  const module = cloneModule(source);
  runPasses(module, [inline]);
  walk(module.entry.region, (instruction) => {
    if (instruction.op !== "cooperative.store" || !instruction.location) return;
    instruction.location = { ...instruction.location };
    marked.add(instruction.location);
  });
  return module;
}

export function storesMatrix({ op, location }: Instruction): boolean {
  return op === "store" && location !== undefined && marked.has(location);
}
