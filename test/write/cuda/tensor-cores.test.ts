import { describe, expect, it } from "vitest";
import { compileCuda } from "../../../src/compile/cuda.js";
import { compileWithNvrtc } from "../../../src/devices/cuda/nvrtc.js";
import { compile } from "../../../src/index.js";
import { cloneModule } from "../../../src/ir/clone.js";
import {
  expectRight,
  operations,
  pipeline,
  product,
  shapeOf,
} from "../../conformance/cooperative-cases.js";
import { lacks } from "../../support/needs.js";
import { runOnHost } from "./host.js";

describe.skipIf(lacks("nvrtc", "cxx"))("tensor cores and asynchronous copies", () => {
  it("give the right answers under the PTX ISA's rules", () => {
    const shapes = [shapeOf(16, 16, 16, "f16", "f32"), shapeOf(16, 8, 16, "f16", "f16")];
    const large = product(shapeOf(32, 16, 32, "f16", "f32"), ["words"]);
    const examples = [
      ...operations(),
      ...shapes.map((shape) => product(shape)),
      large,
      pipeline(40_000),
    ];
    const launches = examples.map(({ kernel, buffers }) => {
      return { ...compile(kernel, { to: "cuda" }), buffers: Object.values(buffers) };
    });
    for (const { code } of launches) {
      expect(code).not.toContain("__shfl");
      compileWithNvrtc(code, { arch: "compute_80" });
    }
    runOnHost(launches);
    for (const example of examples) expectRight(example, example.buffers.out!);
  });

  it("assemble, with dynamic shared memory past 48 KB", () => {
    const { code, reflection } = compile(pipeline(40_000).kernel, { to: "cuda" });
    expect(reflection).toMatchObject({ dynamicWorkgroupBytes: 86_144, languageVersion: "sm_80" });
    expect(compileWithNvrtc(code, { arch: "sm_90" }).length).toBeGreaterThan(0);
    expect(compile(pipeline().kernel, { to: "cuda" }).reflection.dynamicWorkgroupBytes).toBe(
      undefined,
    );
  });

  it("are emulated for an older card", () => {
    const module = cloneModule(pipeline().kernel.module);
    const { code, reflection } = compileCuda(module, { tensorCores: false });
    expect(reflection.languageVersion).toBe(undefined);
    expect(code).not.toMatch(/mma|ldmatrix|cp\.async/);
  });
});
