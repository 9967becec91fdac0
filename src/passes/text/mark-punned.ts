/**
 * A C compiler takes pointers to different types never to reach the same bytes. Where one binding
 * has several views and one of them writes, all become volatile, which keeps their accesses in order.
 */

import { isAccess, isMatrixAccess } from "../../ir/access.js";
import { type Global, type Module, rootOf, type Value } from "../../ir/module.js";
import { INLINED } from "../../ir/properties.js";
import { walk } from "../../ir/rewrite.js";
import { groupByBinding, replaceGlobals } from "../lower/globals.js";
import type { Pass } from "../pass.js";

export const markPunnedBuffers: Pass = {
  name: "mark-punned-buffers",
  requires: [INLINED],
  run(module: Module): void {
    const [accessed, written] = [new Set<Value>(), new Set<Value>()];
    walk(module.entry.region, (access) => {
      if (!isAccess(access) && !isMatrixAccess(access)) return;
      const root = rootOf(access.args[0]!);
      accessed.add(root);
      if (access.op !== "load" && access.op !== "cooperative.load") written.add(root);
    });
    const marked = new Map<Global, Global>();
    for (const views of groupByBinding(module.globals.filter((global) => accessed.has(global)))) {
      if (views.length < 2 || !views.some((view) => written.has(view))) continue;
      for (const view of views) marked.set(view, { ...view, volatile: true });
    }
    if (marked.size > 0) replaceGlobals(module, marked);
  },
};
