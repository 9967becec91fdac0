import { HeddleError } from "../../ir/error.js";
import { checkLimit } from "../../ir/limits.js";
import type { Func, Instruction } from "../../ir/module.js";
import { walk } from "../../ir/rewrite.js";

/** The functions that `entry` reaches, each before its callers. Refuses recursion. */
export function calleesOf(entry: Func): Func[] {
  const heights = new Map<Func, number>();
  const running = new Set<Func>();

  function visit(func: Func): number {
    const calls: Instruction[] = [];
    walk(func.region, (instruction) => {
      if (instruction.callee) calls.push(instruction);
    });
    running.add(func);
    let height = 0;
    for (const call of calls) {
      const callee = call.callee!;
      if (running.has(callee)) {
        const reason = `recursion is not supported: this call leads back to "${callee.name}"`;
        throw new HeddleError("unsupported", reason, { location: call.location });
      }
      checkLimit("callDepth", running.size + (heights.get(callee) ?? 0), call.location);
      height = Math.max(height, 1 + (heights.get(callee) ?? visit(callee)));
    }
    running.delete(func);
    heights.set(func, height);
    return height;
  }

  visit(entry);
  return [...heights.keys()].filter((func) => func !== entry);
}
