import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { compile, type Device, hotsortKernels, merge, open } from "../../src/index.js";
import { describeDevices } from "../support/devices.js";
import { expectSameBits, gather, makeKeys, referenceOrder } from "./sort-support.js";
import { randomWords } from "./support.js";

async function checkMerge(device, type, [aLength, bLength], options = {}) {
  const drawn = makeKeys(type, aLength + bLength, "edges");
  const offsets = [0, aLength, drawn.length];
  const both = gather(drawn, referenceOrder(drawn, { ...options, type, offsets }).order);
  const values = makeKeys("f64", both.length, "edges", 3);
  const split = (array) => [array.subarray(0, aLength), array.subarray(aLength)];
  const merged = await merge(device, ...split(both), { ...options, type, values: split(values) });
  const { order } = referenceOrder(both, { ...options, type });
  expectSameBits(merged.keys, gather(both, order), `keys of ${aLength} and ${bLength}`);
  expectSameBits(merged.values, gather(values, order), `values of ${aLength} and ${bLength}`);
}

describeDevices((getDevice, name) => {
  it("merges inputs of any two lengths stably", async () => {
    const long = getDevice().info.gpu ? 50_000 : 1000;
    const lengths = [0, 1, 160, long];
    for (const aLength of lengths) {
      for (const bLength of lengths) await checkMerge(getDevice(), "f32", [aLength, bLength]);
    }
  });

  if (name === "sim") {
    it("merges every type, either way and by a comparator", async () => {
      for (const type of ["i8", "f16", "i64", "f64"]) {
        await checkMerge(getDevice(), type, [300, 200], { descending: true });
      }
      await checkMerge(getDevice(), "u32", [300, 200], { before: (a, b) => a % 5 < b % 5 });
    });
  }
});

describe("on sim", () => {
  let device: Device;
  beforeAll(async () => {
    device = await open("sim");
  });
  afterAll(() => device.close());

  it("merge leaves its result in out, and the rest of it alone", async () => {
    const [a, b] = [Int32Array.of(-1, 4), Int32Array.of(0, 9)].map((keys) => device.buffer(keys));
    const out = device.buffer(new Int32Array(5).fill(7));
    expect(await merge(device, a, b, { out })).toBe(out);
    expect([...(await out.read())]).toEqual([-1, 0, 4, 9, 7]);
  });

  it("merge refuses what does not fit", async () => {
    const [a, b] = [new Uint32Array(2), new Uint32Array(0)];
    const buffer = device.buffer(a);
    const refusals = [
      [() => merge(device, a, new Float32Array(1)), /a has keys of u32, but b has keys of f32/],
      [() => merge(device, a, b, { values: a }), /values must be a pair/],
      [() => merge(device, a, b, { values: [a, a] }), /b has 0 keys, but 2 values/],
      [() => merge(device, a, b, { values: [a, new Int8Array(0)] }), /b has values of i8/],
      [() => merge(device, buffer, b, { out: buffer }), /out and a must be different buffers/],
    ];
    for (const [merging, message] of refusals) await expect(merging()).rejects.toThrow(message);
  });

  it.each([
    { subgroupSize: 8, registers: 16, workgroupSize: 16 },
    { subgroupSize: 1, registers: 2, workgroupSize: 2 },
    { subgroupSize: 4, registers: 2, workgroupSize: 64 },
  ])("hotsort's kernels sort when launched by hand: %j", async (shape) => {
    const [length, rows] = [700, 2];
    const input = new BigUint64Array(randomWords(2 * length * rows).buffer);
    const { scratchLength, launches } = hotsortKernels({ type: "u64", ...shape }).plan(
      length,
      rows,
    );
    const keys = device.buffer(input);
    const buffers = {
      keys,
      outKeys: keys,
      slabKeys: device.buffer(scratchLength, { type: "u64" }),
    };
    for (const { kernel, args, groups } of launches) {
      await device.run(kernel, { ...buffers, ...args }, { groups });
    }
    for (const row of [input.subarray(0, length), input.subarray(length)]) row.sort();
    expectSameBits(await keys.read(), input, "keys");
  });
});

it.each(["spvasm", "cuda", "wgsl", "glsl", "msl", "opencl"])("hotsort is emitted as %s", (to) => {
  const { blockSort, merge, clean } = hotsortKernels({ registers: 2, workgroupSize: 64 });
  // Core OpenCL has no shuffles, so there they go through memory.
  const exchange = to === "opencl" ? /subgroupScratch/ : /shuffle_?xor|shfl_xor/i;
  for (const kernel of [blockSort, clean]) {
    expect(compile(kernel, { to }).code).toMatch(exchange);
  }
  expect(compile(merge, { to }).reflection.workgroupSize).toEqual([64, 1, 1]);
});

it("hotsortKernels refuses shapes that it cannot make", () => {
  expect(() => hotsortKernels({ registers: 12 })).toThrow(/registers must be a power of two/);
  expect(() => hotsortKernels({ workgroupSize: 32 })).toThrow(/from 64 to 1024, not 32/);
  expect(() => hotsortKernels({ type: "f128" })).toThrow(/type must be/);
});
