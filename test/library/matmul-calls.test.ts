import { describe, expect, it, vi } from "vitest";
import { Device } from "../../src/devices/device.js";
import { openSim } from "../../src/devices/sim/index.js";
import { HeddleError, matmul, open } from "../../src/index.js";
import { forceProfile } from "../../src/library/common/profile.js";
import { UNIT } from "./matmul-support.js";

describe("a call", async () => {
  const [device, other] = [await open("sim"), await open("sim")];
  const [a, b] = [Float32Array.of(1, 2, 3, 4, 5, 6), Float32Array.of(1, 0, 0, 1, 1, 1)];
  const [x, y] = [device.buffer(a), device.buffer(b)];
  const size = { m: 2, n: 2, k: 3 };

  it("gives an array for arrays, and a buffer for buffers", async () => {
    const product = Float32Array.of(4, 5, 10, 11);
    expect(await matmul(device, a, b, size)).toEqual(product);
    expect(await matmul(device, a, y, size)).toEqual(product);
    expect(await (await matmul(device, x, b, size)).read()).toEqual(product);
    const out = device.buffer(4, { type: "f32" });
    expect(await matmul(device, x, y, { ...size, out })).toBe(out);
  });

  it("shares an input of one matrix through a batch", async () => {
    const twice = Float32Array.of(...b, ...b.map((value) => 2 * value));
    const products = Float32Array.of(4, 5, 10, 11, 8, 10, 20, 22);
    expect(await matmul(device, a, twice, { ...size, batch: 2 })).toEqual(products);
    expect(await matmul(device, a, b, { ...size, batch: 0 })).toEqual(new Float32Array());
  });

  it("gives zeros for empty sums", async () => {
    const none = new Float32Array();
    expect(await matmul(device, none, none, { m: 2, n: 3, k: 0 })).toEqual(new Float32Array(6));
  });

  const halves = new Uint16Array(6);
  const short = device.buffer(3, { type: "f32" });
  it.each([
    [() => matmul(a, b, size), "the first argument must be a device"],
    [() => matmul(device, a, b), "the options must be an object, not undefined"],
    [() => matmul(device, a, b, { m: 2, n: 2 }), "k must be a whole number from 0"],
    [() => matmul(device, a, b, { ...size, m: 1.5 }), "m must be a whole number"],
    [() => matmul(device, a, b, { ...size, transpose: true }), 'there is no option "transpose"'],
    [() => matmul(device, a, b, { ...size, transposeA: 1 }), "transposeA must be a boolean"],
    [() => matmul(device, [1], b, size), "a must be a typed array or a device buffer"],
    [
      () => matmul(device, a, b, { ...size, m: 1 }),
      "a has 6 elements, but a matrix of 1 by 3 has 3",
    ],
    [
      () => matmul(device, x, y, { ...size, n: 3 }),
      "b has 6 elements, but a matrix of 3 by 3 has 9",
    ],
    [() => matmul(device, a, b, { ...size, batch: [2, 1] }), "but 2 matrices of 2 by 3 have 12"],
    [() => matmul(device, a, b, { ...size, batch: [2, 3] }), "one must divide the other"],
    [() => matmul(device, a, b, { ...size, batch: [2] }), "batch must be a number, or a pair"],
    [() => matmul(device, a, b, { ...size, batch: [0, 1] }), "batch[0] must be a whole number"],
    [() => matmul(device, a, b, { ...size, batch: -1 }), "batch must be a whole number"],
    [() => matmul(device, a, b, { ...size, batch: 2 ** 30 }), "past the limit of 2147483648"],
    [() => matmul(device, a, b, { ...size, type: "f64" }), 'type must be "f32" or "f16"'],
    [() => matmul(device, a, b, { ...size, type: "f16" }), "cannot hold f16 values"],
    [() => matmul(device, a, Float64Array.from(b), size), "a holds f32, but b holds f64"],
    [() => matmul(device, halves, halves, size), 'give { type: "f16" }'],
    [() => matmul(device, x, y, { ...size, out: y }), "out must be a buffer of its own"],
    [() => matmul(device, x, y, { ...size, out: short }), "needs room for 4"],
    [() => matmul(device, a, b, { ...size, out: short }), "only for a call on device buffers"],
    [() => matmul(other, x, y, size), "is a buffer of another device"],
  ])("refuses %s", async (call, message) => {
    const error = await call().catch((thrown) => thrown);
    expect(error).toBeInstanceOf(HeddleError);
    expect(error.message).toContain(message);
  });
});

/** A device that has the given facts, and notes its launches without running them. */
function recording(facts) {
  const driver = openSim();
  const limits = { ...driver.info.limits, ...facts.limits };
  Object.assign(driver, { info: { ...driver.info, ...facts, limits } });
  const device = new Device(driver);
  const run = vi.spyOn(device, "run").mockResolvedValue();
  const launchesOf = async (type, m, n, k) => {
    const [a, b] = [m * k, k * n].map((length) => device.buffer(length, { type }));
    run.mockClear();
    await matmul(device, a, b, { m, n, k });
    return run.mock.calls.map(([kernel, args]) => ({ kernel, args }));
  };
  return { device, launchesOf };
}

describe("the plan", () => {
  it("compiles a few kernels for any number of shapes", async () => {
    const { launchesOf } = recording({});
    const kernels = new Set();
    for (let size = 1; size < 200; size += 3) {
      for (const [m, n, k] of [
        [size, size, size],
        [size, 1, 500],
        [4, size, 4 * size],
      ]) {
        for (const { kernel } of await launchesOf("f32", m, n, k)) kernels.add(kernel);
      }
    }
    expect(kernels.size).toBeLessThanOrEqual(5);
  });

  it("cuts k into slices only where the tiles are few", async () => {
    const { launchesOf } = recording({});
    expect(await launchesOf("f32", 128, 128, 4096)).toHaveLength(1);
    const [product, sum] = await launchesOf("f32", 32, 32, 4096);
    expect([product.args.slices, sum.args.slices]).toEqual([4, 4]);
  });

  it("takes cooperative matrices for f16 alone, in tiles that fit the device", async () => {
    const cooperativeMatrices = [{ ...UNIT, input: "f16", accumulator: "f32" }];
    const limits = { workgroupBytes: 32_768 };
    const { device, launchesOf } = recording({ cooperativeMatrices, asyncCopies: true, limits });
    forceProfile(device, { family: "nvidia" });
    const [[half], [single]] = [
      await launchesOf("f16", 64, 64, 64),
      await launchesOf("f32", 64, 64, 64),
    ];
    expect(half.kernel.reflection.features).toContain("cooperative-matrices");
    expect(half.kernel.reflection.workgroupBytes).toBeLessThanOrEqual(limits.workgroupBytes);
    expect(single.kernel.reflection.features).toEqual([]);
  });
});
