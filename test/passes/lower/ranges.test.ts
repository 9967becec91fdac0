import { expect, it } from "vitest";
import type { Instruction, Module, Value } from "../../../src/ir/module.js";
import { rewrite } from "../../../src/ir/rewrite.js";
import { maxOf, minOf } from "../../../src/ir/scalar.js";
import { isInt, laneType } from "../../../src/ir/types.js";
import { type Range, visitWithRanges } from "../../../src/passes/analysis/ranges.js";
import { optimizeWith } from "../../../src/passes/optimize.js";
import { interpret } from "../../support/interpret.js";
import { randomProgram } from "../../support/random/program.js";
import { lowered, seeds } from "./support.js";

/** Makes the kernel print any operand that lies outside its range. Returns how many it checks. */
function assertRanges(module: Module) {
  const claims = new Map<Instruction, [Value, Range][]>();
  visitWithRanges(module, (instruction, ranges) => {
    const integers = instruction.args.filter(({ kind, type }) => kind === "local" && isInt(type));
    claims.set(
      instruction,
      integers.map((arg) => [arg, ranges.of(arg)]),
    );
  });
  let checks = 0;
  rewrite(module.entry.region, (instruction, b) => {
    for (const [value, { min, max }] of claims.get(instruction) ?? []) {
      const lane = laneType(value.type);
      const outside = [
        min > minOf(lane) && b.lt(value, min),
        max < maxOf(lane) && b.gt(value, max),
      ];
      for (const wrong of outside.filter((test) => test !== false)) {
        const text = [`${instruction.op}: `, ` is not in ${min}..${max}`];
        b.if(b.op("any", [wrong]), [], () => void b.emit("print", [value], { text }));
        checks++;
      }
    }
    return undefined;
  });
  return checks;
}

it("no value of a random program leaves its range", () => {
  let checks = 0;
  for (const seed of seeds(12)) {
    const program = randomProgram(seed, { subgroups: "portable" });
    const module = lowered(program.module, ...optimizeWith({ keepLoops: true }));
    checks += assertRanges(module);
    const printed: string[] = [];
    interpret(module, {
      buffers: Object.values(program.buffers()),
      groups: program.groups,
      print: (line) => printed.push(line),
    });
    expect(printed.slice(0, 3), `seed ${seed}`).toEqual([]);
  }
  expect(checks).toBeGreaterThan(500);
});
