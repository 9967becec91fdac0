/**
 * NVIDIA's Vulkan driver 580 gets two ops wrong on integers of 8 and 16 bits: it leaves the negation
 * of a vector with stray high bits, and takes `abs(MIN)` to be positive. This avoids both.
 */
import { splatConstant } from "../../ir/constants.js";
import type { Instruction, Module } from "../../ir/module.js";
import { rewrite } from "../../ir/rewrite.js";
import { i32, isInt, laneType, withLanes } from "../../ir/types.js";
import { laneByLane } from "../lower/scalarize.js";
import type { Pass } from "../pass.js";

/** The driver makes a negation of `0 - x` and of `x * -1` too. */
function negates({ op, args, result }: Instruction): boolean {
  const allOnes = BigInt.asUintN(laneType(result.type).bits, -1n);
  if (op === "mul") return args.some((arg) => splatConstant(arg)?.bits === allOnes);
  return op === "neg" || (op === "sub" && splatConstant(args[0]!)?.bits === 0n);
}

export const avoidNarrowSigns: Pass = {
  name: "avoid-narrow-signs",
  run(module: Module): void {
    rewrite(module.entry.region, (instruction, b) => {
      const { op, args, result } = instruction;
      if (op !== "abs" && op !== "neg" && op !== "sub" && op !== "mul") return undefined;
      const { type } = result;
      if (!isInt(type) || laneType(type).bits >= 32) return undefined;
      if (op === "abs" && laneType(type).signed) {
        return b.convert(b.op("abs", [b.convert(args[0]!, withLanes(type, i32))]), type);
      }
      return type.kind === "vector" && negates(instruction)
        ? laneByLane(b, instruction)
        : undefined;
    });
  },
};
