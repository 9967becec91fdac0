import type { Module } from "../../src/ir/module.js";
import { VERSION_LINE } from "../../src/ir/text/names.js";
import { parseModule } from "../../src/ir/text/parse.js";
import { printModule } from "../../src/ir/text/print.js";
import { type Pass, runPasses } from "../../src/passes/pass.js";

/** IR text for a kernel of 64 invocations that has a buffer `@o` and the value `%i` to hand. */
export function kernelText(body: string, declarations = ""): string {
  return `${VERSION_LINE}
global @o: ptr<storage, array<u32>> binding(0, 0)
${declarations}
kernel @main workgroup_size(64, 1, 1) {
  %i: u32 = localIndex
  %out: ptr<storage, u32> = element @o, %i
  ${body}
}`;
}

export function kernelModule(body: string, declarations = ""): Module {
  return parseModule(kernelText(body, declarations));
}

/** The kernel's body after the passes, less the lines that `kernelText` adds and its indent. */
export function bodyAfter(passes: readonly Pass[], body: string, declarations = ""): string {
  const module = kernelModule(body, declarations);
  runPasses(module, passes);
  const text = printModule(module);
  const lines = text.slice(text.indexOf("\nkernel ")).split("\n").slice(2, -2);
  const own = lines.filter((line) => !/^ {2}%(i|out):/.test(line));
  return own.map((line) => line.slice(2)).join("\n");
}

/** Removes the indent of a template literal that starts with a line break. */
export function dedent(text: string): string {
  const indent = /\n */.exec(text)![0];
  return text.replaceAll(indent, "\n").trim();
}
