import type { Module, Value } from "../../ir/module.js";
import { rewrite } from "../../ir/rewrite.js";
import { laneType, u64 } from "../../ir/types.js";
import type { Pass } from "../pass.js";

/**
 * NVIDIA's Vulkan driver 580 loses the high word of a u64 `select(x + y < x, MAX, x + y)`, which is
 * what `addSaturate` expands to. This finds the carry without a comparison.
 */
export const saturateByCarry: Pass = {
  name: "saturate-by-carry",
  run(module: Module): void {
    rewrite(module.entry.region, ({ op, args }, b) => {
      const [x, y] = args as [Value, Value];
      if (op !== "addSaturate" || laneType(x.type) !== u64) return undefined;
      const sum = b.add(x, y);
      const carries = b.or(b.and(x, y), b.and(b.or(x, y), b.not(sum)));
      return b.or(sum, b.neg(b.shr(carries, 63)));
    });
  },
};
