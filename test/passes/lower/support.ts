import { expect } from "vitest";
import { cloneModule } from "../../../src/ir/clone.js";
import type { Module } from "../../../src/ir/module.js";
import { walk } from "../../../src/ir/rewrite.js";
import { parseModule } from "../../../src/ir/text/parse.js";
import { printModule } from "../../../src/ir/text/print.js";
import { type Pass, runPasses } from "../../../src/passes/pass.js";
import { type InterpretOptions, interpret } from "../../support/interpret.js";
import { seedRange } from "../../support/needs.js";

const OUT = "global @out: ptr<storage, array<u32>> binding(0, 0)";

/** `%id` is the local index, and `%own` that word of `@out`. */
export function kernel(body: string, { size = 8, declarations = "" } = {}) {
  const text = `heddle-ir 1
${declarations}
${OUT}
kernel @main workgroup_size(${size}, 1, 1) {
  %id: u32 = localIndex
  %own: ptr<storage, u32> = element @out, %id [unchecked]
${body}
}
`;
  return parseModule(text, "test.ir");
}

export function lowered(module: Module, ...passes: Pass[]) {
  const copy = cloneModule(module);
  runPasses(copy, passes);
  return copy;
}

/** Without indentation, which the tests' own has nothing to do with. */
export function lines(text: string) {
  return text
    .trim()
    .split("\n")
    .map((line) => line.trim());
}

/** What follows the two instructions that `kernel` adds. */
export function bodyOf(module: Module) {
  const all = lines(printModule(module));
  return all.slice(all.findIndex((line) => line.startsWith("%own")) + 1, -1);
}

export function count(module: Module, op: string) {
  let found = 0;
  walk(module.entry.region, (instruction) => {
    if (instruction.op === op) found++;
  });
  return found;
}

/** Runs with `@out` and any further buffers, in the order of their bindings. Returns `@out`. */
export function run(
  module: Module,
  options: InterpretOptions & { words?: number; more?: ArrayBufferView[] } = {},
) {
  const out = new Uint32Array(options.words ?? module.workgroupSize[0]);
  interpret(module, { undefinedByte: 1, ...options, buffers: [out, ...(options.more ?? [])] });
  return [...out];
}

/** Returns the lowered module. */
export function expectSameMeaning(
  module: Module,
  passes: Pass[],
  more: () => ArrayBufferView[] = () => [],
) {
  const changed = lowered(module, ...passes);
  const [before, after] = [more(), more()];
  expect(run(changed, { more: after })).toEqual(run(module, { more: before }));
  expect(after).toEqual(before);
  return changed;
}

export function seeds(count: number, start = 0) {
  const [first, end] = seedRange(count, start);
  return Array.from({ length: end - first }, (_, index) => first + index);
}
