import type { Module } from "../../ir/module.js";
import { walk } from "../../ir/rewrite.js";
import { type Pass, runPasses } from "../pass.js";

function opsOf(module: Module): string[] {
  const ops: string[] = [];
  walk(module.entry.region, ({ op }) => ops.push(op));
  return ops;
}

/** Most kernels need no lowering, so `tidying` runs only if `lowerings` changed which ops there are. */
export function tidyAfter(lowerings: readonly Pass[], tidying: readonly Pass[]): Pass {
  const run = (module: Module): void => {
    const before = opsOf(module);
    runPasses(module, lowerings);
    const after = opsOf(module);
    const same = before.length === after.length && before.every((op, at) => op === after[at]);
    if (!same) runPasses(module, tidying);
  };
  return { name: "tidy-after", run };
}
