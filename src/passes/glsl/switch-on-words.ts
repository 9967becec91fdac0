/** GLSL switches on 32-bit integers only, so any other selector becomes one. */
import type { Module, Value } from "../../ir/module.js";
import { everyInstruction, INLINED } from "../../ir/properties.js";
import { rewrite } from "../../ir/rewrite.js";
import { intType, laneType, u32 } from "../../ir/types.js";
import type { Pass } from "../pass.js";

export const switchOnWords: Pass = {
  name: "switch-on-words",
  requires: [INLINED],
  establishes: [
    everyInstruction(
      "word-switches",
      ({ op, args }) => op !== "switch" || args[0]!.type.size === 4,
    ),
  ],
  run({ entry }: Module): void {
    rewrite(entry.region, (instruction, b) => {
      if (instruction.op !== "switch") return undefined;
      const [selector] = instruction.args as [Value];
      const { bits, signed } = laneType(selector.type);
      if (bits <= 32) {
        instruction.args = [b.convert(selector, intType(32, signed))];
        return undefined;
      }
      const cases = instruction.attributes.cases!;
      let taken: Value = b.constant(u32, cases.length);
      for (const [index, values] of cases.entries()) {
        for (const value of values) taken = b.select(b.eq(selector, value), index, taken);
      }
      instruction.args = [taken];
      instruction.attributes = { cases: cases.map((_, index) => [index]) };
      return undefined;
    });
  },
};
