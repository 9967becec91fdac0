import { describe, expect, it } from "vitest";
import { Device } from "../../../src/devices/device.js";
import { compile } from "../../../src/index.js";
import {
  type Case,
  elementwise,
  pipeline,
  product,
  runCase,
  shapeOf,
  stores,
} from "../../conformance/cooperative-cases.js";
import { GlslDriver } from "../../support/glsl.js";
import { MetalDriver } from "../../support/metal.js";
import { lacks, sampleOf } from "../../support/needs.js";

async function runAll(device: Device, examples: Case[]): Promise<void> {
  try {
    for (const example of examples) await runCase(device, example);
  } finally {
    device.close();
  }
}

describe("cooperative matrices", () => {
  it.skipIf(lacks("spirvTools", "lavapipe"))("run as GLSL", async () => {
    const tile = { side: 8, lanes: 8 };
    const examples = sampleOf([stores(tile), elementwise(tile), pipeline(16, tile)], 3);
    for (const { kernel } of examples) {
      expect(compile(kernel, { to: "glsl" }).code).toContain("coopMatLoad");
    }
    await runAll(new Device(new GlslDriver()), examples);
  });

  it.skipIf(lacks("clang"))("run as MSL, in tiles of 8 x 8", async () => {
    const tile = { side: 16, lanes: 32 };
    const multiply = product(shapeOf(16, 8, 24, "f16", "f32"), ["words"]);
    const examples = sampleOf([multiply, stores(tile), elementwise(tile), pipeline(16, tile)], 2);
    for (const { kernel } of examples) {
      expect(compile(kernel, { to: "msl" }).code).toContain("simdgroup_load");
    }
    await runAll(new Device(new MetalDriver()), examples);
  });
});
