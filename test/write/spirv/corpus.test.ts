import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { compileSpirv } from "../../../src/compile/spirv.js";
import { HeddleError } from "../../../src/ir/error.js";
import { readSpirv } from "../../../src/read/spirv/index.js";
import { corpusModules, SUITES } from "../../support/corpus.js";
import { lacks, sharedPath } from "../../support/needs.js";
import { complaints } from "./validator.js";

describe.skipIf(lacks("shared", "spirvTools"))("SPIR-V in, SPIR-V out", () => {
  it.for(["matmul.mvk.log", "ballot.glslang.txt"])("is valid for %s", (name) => {
    const text = readFileSync(sharedPath("kernels", name), "utf8");
    const spec = name.startsWith("matmul") ? { 0: 128 } : {};
    expect(complaints(compileSpirv(readSpirv(text, { name, spec }).module).code)).toBe("");
  });

  it.for(SUITES)("is valid, or refused at a line, for the corpus's %s", (suite) => {
    const modules = corpusModules([suite]);
    const faults: string[] = [];
    let refused = 0;
    for (const { name, input, validatorFlags } of modules) {
      try {
        const { code } = compileSpirv(readSpirv(input(), { name }).module);
        const found = complaints(code, validatorFlags.slice(2));
        if (found) faults.push(`${name}: ${found}`);
      } catch (error) {
        if (error instanceof HeddleError && error.line !== undefined) refused++;
        else faults.push(`${name}: ${error}`);
      }
    }
    expect(faults).toEqual([]);
    expect(refused).toBeLessThanOrEqual(modules.length * 0.03);
  });
});
