import { describe, expect, it } from "vitest";
import { compile, load, open } from "../../src/index.js";
import { kernelText } from "../support/ir.js";

const LOWERED_OPS = {
  "warp.ballot": "%x: u32 = warp.ballot %i, true\nstore %out, %x",
  "warp.address": "%x: u32 = warp.address %out\nstore %out, %x",
  "warp.sync": "warp.sync %i",
  assume: `%0: bool = eq %i, u32(1)
    %1: bool = assume %0 [text "one", unchecked]
    %x: u32 = convert %1
    store %out, %x`,
};

describe.each(Object.entries(LOWERED_OPS))("%s, which only lowering makes,", (op, body) => {
  const refusal = expect.objectContaining({
    code: "unsupported",
    reason: expect.stringContaining(op),
    line: expect.any(Number),
  });

  it.each(["spirv", "wgsl", "glsl", "opencl", "msl"] as const)("is refused as %s", (to) => {
    expect(() => compile(load(kernelText(body)), { to })).toThrow(refusal);
  });

  it("is refused by the cpu device", async () => {
    const device = await open("cpu", { workers: 0 });
    const o = device.buffer(64, { type: "u32" });
    await expect(device.run(load(kernelText(body)), { o }, { groups: 1 })).rejects.toEqual(refusal);
    device.close();
  });
});

it("refuses for Vulkan, where it is read, a table that one instruction cannot list", () => {
  const entries = Array.from({ length: 65_533 }, (_, index) => index % 7).join();
  const source = `@group(0) @binding(0) var<storage, read_write> x: u32;
    const table = array(${entries});
    @compute @workgroup_size(1) fn main() {
      x = u32(table[x]);
    }`;
  const kernel = load(source, { name: "table.wgsl" });
  const refusal = expect.objectContaining({ code: "limit", line: 4 });
  expect(() => compile(kernel, { to: "spirv" })).toThrow(refusal);
  expect(() => compile(kernel, { to: "glsl" })).toThrow(refusal);
});
