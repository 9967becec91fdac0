import { expect, test } from "vitest";
import type { Instruction } from "../../src/ir/module.js";
import { walk } from "../../src/ir/rewrite.js";
import { analyzeUniformity } from "../../src/passes/analysis/uniformity.js";
import { kernelModule } from "../support/ir.js";

/** The uniformity of the value `%x`, and of the place where it is computed. */
function ofX(body: string) {
  const prelude = `%id: u32 = subgroupId
    %some: bool = lt %i, u32(3)
    %whole: bool = lt %id, u32(1)
    %n: u32 = arrayLength @o
    %all: bool = lt %n, u32(9)`;
  const module = kernelModule(`${prelude}\n${body}`);
  const analysis = analyzeUniformity(module);
  let found: Instruction | undefined;
  walk(module.entry.region, (instruction) => {
    if (instruction.result?.name === "x") found = instruction;
  });
  return `${analysis.ofValue(found!.result)} at ${analysis.at(found!)}`;
}

const PLAIN = "%x: u32 = add %n, %n";

function loop(before: string, after = "") {
  return `%r: u32 = loop ^l %k: u32 = u32(0) {
    ${before}
    %next: u32 = add %k, u32(1)
    continue %next
  }
  ${after}`;
}

test.each([
  [PLAIN, "workgroup at workgroup"],
  ["%x: u32 = add %n, %id", "subgroup at workgroup"],
  ["%x: u32 = load %out", "invocation at workgroup"],
  ["%x: u32 = subgroup.reduce %i [combine add]", "subgroup at workgroup"],
  ["%x: u32 = subgroup.reduce %i [combine add, cluster 4]", "invocation at workgroup"],
  [`if %some {\n${PLAIN}\n}`, "workgroup at invocation"],
  [`if %whole {\n${PLAIN}\n}`, "workgroup at subgroup"],
  [`if %some {\n}\n${PLAIN}`, "workgroup at workgroup"],
  [`if %some { return }\n${PLAIN}`, "workgroup at invocation"],
  [`block ^b {\nif %some { exit ^b }\n}\n${PLAIN}`, "workgroup at workgroup"],
  ["%x: u32 = if %some { exit u32(1) } else { exit u32(2) }", "invocation at workgroup"],
  ["%x: u32 = if %all { exit u32(1) } else { exit u32(2) }", "workgroup at workgroup"],
  [loop("%x: u32 = add %k, %k\nif %some { exit ^l %k }"), "workgroup at invocation"],
  [loop("if %some { exit ^l %k }", "%x: u32 = add %r, %r"), "invocation at workgroup"],
  [loop("if %all { exit ^l %k }", "%x: u32 = add %r, %r"), "workgroup at workgroup"],
  [loop("%x: u32 = add %k, %k\nif %some { continue ^l %k }"), "invocation at workgroup"],
  [
    `%x: u32 = block ^outer {
      block ^inner {
        if %some { exit ^inner }
        if %all { exit ^outer u32(1) }
      }
      exit u32(2)
    }`,
    "invocation at workgroup",
  ],
])("%j is %s", (body, expected) => {
  expect(ofX(body)).toBe(expected);
});
