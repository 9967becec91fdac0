/** What every library call shares: its errors, its memory and its grids. */

import { describe, expect, it, vi } from "vitest";
import { Device } from "../../src/devices/device.js";
import { openSim } from "../../src/devices/sim/index.js";
import { HeddleError, open } from "../../src/index.js";
import { compact, reduce, releaseScratch, scan, sort } from "../../src/library/index.js";
import { metered } from "./metered.js";
import { ADD, expectSame, plainScan, randomWords } from "./support.js";

const isOdd = (value) => value % 2 === 1;

describe("bad arguments", async () => {
  const [device, other] = [await open("sim"), await open("sim")];
  const data = Uint32Array.of(1, 2, 3);
  const [x, floats, gone] = [data, new Float32Array(3), data].map((array) => device.buffer(array));
  const short = device.buffer(2, { type: "u32" });
  gone.destroy();
  const op = (a, b) => a * b;

  it.each([
    [() => scan(data), "scan: the first argument must be a device, not a Uint32Array"],
    [() => scan(device, [1, 2]), "x must be a typed array or a device buffer, not an array of 2"],
    [() => scan(device, gone), "x is a buffer that has been destroyed"],
    [() => scan(other, x), "is a buffer of another device"],
    [() => scan(device, x, null), "the options must be an object, not null"],
    [() => scan(device, x, { exclusive: true }), 'there is no option "exclusive"'],
    [() => scan(device, x, { inclusive: 1 }), "inclusive must be a boolean, not 1"],
    [() => scan(device, x, { op: "mul" }), 'op must be "add", "min", "max" or a function'],
    [() => scan(device, x, { op }), "an op that is a function needs an identity"],
    [() => scan(device, x, { op, identity: -1 }), "identity is -1, which u32 cannot hold"],
    [() => scan(device, x, { op, identity: 1n }), "identity must be a number for u32, not 1n"],
    [() => scan(device, x, { identity: 1 }), "identity is only for an op that is a function"],
    [() => scan(device, x, { op: (a) => a + data[0], identity: 0 }), "data"],
    [() => scan(device, x, { out: floats }), "out must hold u32, but holds f32"],
    [() => scan(device, x, { out: short }), "out has 2 elements, but needs room for 3"],
    [() => scan(device, x, { out: data }), "out must be a device buffer, not a Uint32Array"],
    [() => scan(device, data, { out: x }), "out is only for a call on device buffers"],
    [() => scan(device, x, { count: x, out: x }), "out and count must be different buffers"],
    [() => scan(device, data, { type: "f16" }), "cannot hold f16 values"],
    [() => reduce(device, x, { count: 4 }), "count must be a whole number from 0 to 3, not 4"],
    [() => reduce(device, x, { count: floats }), "count must hold u32, but holds f32"],
    [() => reduce(device, x, { out: x }), "out must be a buffer of its own"],
    [() => compact(device, x), "flags must be a typed array or a device buffer, not undefined"],
    [() => compact(device, x, short), "there are 2 flags for 3 elements"],
    [() => compact(device, x, x, { out: x, outCount: x }), "must be different buffers"],
  ])("refuses %s", async (call, message) => {
    const error = await call().catch((thrown) => thrown);
    expect(error).toBeInstanceOf(HeddleError);
    expect(error.message).toContain(message);
    expectSame(await x.read(), data);
  });
});

describe("memory", () => {
  const data = randomWords(3000);

  it.each([
    ["scan", (device, x) => scan(device, x), plainScan(data, ADD)],
    ["scan in place", (device, x) => scan(device, x, { out: x }), plainScan(data, ADD)],
    ["compact", (device, x) => compact(device, x, isOdd), data.filter(isOdd)],
    ["compact in place", (device, x) => compact(device, x, isOdd, { out: x }), data.filter(isOdd)],
  ])("leaves the input and the device usable wherever %s runs out", async (_, call, expected) => {
    const { device, memory } = metered();
    const x = device.buffer(data);
    let failures = 0;
    for (const room of [0, 16, 32, 12_000, 12_016, 12_032, 12_048, Infinity]) {
      memory.limit = data.byteLength + room;
      const result = await call(device, x).catch((error) => error);
      if (!(result instanceof Error)) {
        expectSame(await result.read(0, expected.length), expected);
        break;
      }
      failures++;
      expect([result.code, room < Infinity]).toEqual(["out-of-memory", true]);
      expectSame(await x.read(), data);
      releaseScratch(device);
      expect(memory.used).toBe(data.byteLength);
    }
    expect(failures).toBeGreaterThan(0);
  });

  it("gives up idle scratch to make room", async () => {
    const { device, memory } = metered();
    await compact(device, data, isOdd);
    memory.limit = memory.used + 1000;
    expectSame(await scan(device, data), plainScan(data, ADD));
  });

  it("compiles and allocates nothing for a new length or a new closure", async () => {
    const { device, driver, memory } = metered();
    const [x, out] = [device.buffer(data), device.buffer(data)];
    const compile = vi.spyOn(driver, "createPipeline");
    const counts = [];
    for (const count of [3000, 2999, 1111]) {
      await scan(device, x, { count, out, op: (a, b) => a ^ b, identity: 0 });
      await compact(device, x, (value) => value > 5, { count, out });
      await reduce(device, x, { count });
      counts.push(`${compile.mock.calls.length} ${memory.allocations}`);
    }
    expect(new Set(counts).size).toBe(1);
  });
});

it("spreads a grid over y past the device's limit in x", async () => {
  const driver = openSim();
  const limits = { ...driver.info.limits, groups: [3, 100, 1] };
  const device = new Device(Object.assign(driver, { info: { ...driver.info, limits } }));
  const x = randomWords(3300);
  expectSame(await scan(device, x), plainScan(x, ADD));
  expectSame(await compact(device, x, isOdd), x.filter(isOdd));
  for (const algorithm of ["hotsort", "mergepath", "radix"]) {
    expectSame(await sort(device, x, { algorithm }), x.toSorted());
  }
});
