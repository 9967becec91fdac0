import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { compileSpirv } from "../../../src/compile/spirv.js";
import { readSpirv } from "../../../src/read/spirv/index.js";
import { lacks, sharedPath } from "../../support/needs.js";
import { complaints } from "./validator.js";

describe.skipIf(lacks("shared", "spirvTools"))("SPIR-V in, SPIR-V out", () => {
  it.for(["matmul.mvk.log", "ballot.glslang.txt"])("is valid for %s", (name) => {
    const text = readFileSync(sharedPath("kernels", name), "utf8");
    const spec = name.startsWith("matmul") ? { 0: 128 } : {};
    expect(complaints(compileSpirv(readSpirv(text, { name, spec }).module).code)).toBe("");
  });
});
