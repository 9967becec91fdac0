import { describe, expect, test } from "vitest";
import { Device } from "../../src/devices/device.js";
import { openSim } from "../../src/devices/sim/index.js";
import { open, sort } from "../../src/index.js";
import { withCall } from "../../src/library/common/call.js";
import { forceProfile } from "../../src/library/common/profile.js";
import { sumChunks } from "../../src/library/device/radix/sum-chunks.js";
import { describeDevices } from "../support/devices.js";
import { sampleOf } from "../support/needs.js";
import { expectSorted, KEY_TYPES, makeKeys, PATTERNS } from "./sort-support.js";
import { expectSame, randomWords } from "./support.js";

const RADIX = { algorithm: "radix" } as const;

/** Of the tuning for devices that run in software. */
const TILE = 512;

describeDevices((getDevice, name, isBrief) => {
  // A software GPU takes seconds to compile each kernel.
  const isThorough = (): boolean => name === "cpu" || getDevice().info.gpu;
  const length = (): number => (isThorough() ? 70_001 : 4200);

  test("sorts every type of key stably, in both directions", async () => {
    const types = getDevice().info.gpu ? KEY_TYPES : sampleOf(KEY_TYPES, 2, name === "cpu" ? 1 : 0);
    for (const type of isBrief ? ["f64"] : types) {
      const keys = makeKeys(type, length(), "edges");
      const descending = KEY_TYPES.indexOf(type) % 2 === 1;
      await expectSorted(getDevice(), "argsort", keys, { ...RADIX, type, descending });
      if (!isThorough()) continue;
      await expectSorted(getDevice(), "sort", keys, { ...RADIX, type, descending: !descending });
    }
  }, 120_000);

  if (isBrief) return;

  test("moves values within segments", async () => {
    const offsets = Uint32Array.of(0, 0, 1, 700, 700, 703, length());
    const keys = makeKeys("f16", length(), "edges");
    await expectSorted(getDevice(), "f64", keys, { ...RADIX, type: "f16", offsets });
  }, 60_000);

  test("selects the first keys of rows", async () => {
    const rowLength = isThorough() ? 40_000 : 4100;
    const keys = makeKeys("f32", 2 * rowLength, "edges");
    await expectSorted(getDevice(), "topK", keys, { ...RADIX, rowLength, k: rowLength / 4 });
  }, 60_000);
});

describe.each([
  ["by chunks", false],
  ["in one sweep", true],
])("on sim, %s", (_, forwardProgress) => {
  const openForced = async (subgroupSize?: number): Promise<Device> => {
    const device = await open("sim", { subgroupSize });
    forceProfile(device, { forwardProgress });
    return device;
  };

  test("takes lengths either side of a tile, and every pattern", async () => {
    const device = await openForced();
    const lengths = [0, 1, 2, TILE - 1, TILE, TILE + 1, 4 * TILE, 4 * TILE + 1];
    for (const length of lengths) {
      await expectSorted(device, "u32", makeKeys("u32", length, "edges"), RADIX);
    }
    for (const pattern of sampleOf(PATTERNS, 2, Number(forwardProgress))) {
      await expectSorted(device, "u32", makeKeys("u32", 4 * TILE + 9, pattern), RADIX);
    }
  }, 60_000);

  test.each(sampleOf([1, 4, 16, 64, 128], 2, Number(forwardProgress)))(
    "works with subgroups of %i",
    async (subgroupSize) => {
      const keys = makeKeys("f16", 4500, "edges");
      const options = { ...RADIX, type: "f16", descending: true };
      await expectSorted(await openForced(subgroupSize), "argsort", keys, options);
    },
    30_000,
  );

  test("compares only the bits asked for", async () => {
    const device = await openForced();
    await expectSorted(device, "u32", makeKeys("u32", 1100), { type: "u32", bits: [3, 4] });
    await expectSorted(device, "u32", makeKeys("u32", 1100), { type: "u32", bits: [5, 24] });
    const options = { type: "i64", bits: [53, 64], descending: true };
    await expectSorted(device, "sort", makeKeys("i64", 1100), options);
  }, 30_000);

  test("takes its count from the device, and leaves the rest of the output alone", async () => {
    const device = await openForced();
    const keys = makeKeys("u32", 2500);
    for (const count of [0, 1030, 9999]) {
      const out = device.buffer(new Uint32Array(2500).fill(7));
      const options = { ...RADIX, out, count: device.buffer(Uint32Array.of(count)) };
      await sort(device, device.buffer(keys), options);
      const expected = new Uint32Array(2500).fill(7);
      expected.set(keys.slice(0, count).sort());
      expect(await out.read()).toEqual(expected);
    }
  }, 30_000);
});

test("finishes when a workgroup is starved, unless it is told that none can be", async () => {
  const keys = makeKeys("u32", 10 * TILE);
  const device = new Device(openSim({ starve: { group: 1, after: 0 } }));
  await expectSorted(device, "u32", keys, RADIX);
  forceProfile(device, { forwardProgress: true });
  await expect(sort(device, keys, RADIX)).rejects.toThrow(/never ends/);
}, 60_000);

test.each([0, 1])(
  "a sweep with no promise of progress counts for starved tile %i",
  async (group) => {
    const device = new Device(openSim({ subgroupSize: 16, starve: { group, after: 0 } }));
    forceProfile(device, { family: "nvidia", forwardProgress: false });
    await expectSorted(device, "sort", makeKeys("f16", 3000), { ...RADIX, type: "f16" });
  },
  30_000,
);

test("looks back past a tile that has only published its own counts", async () => {
  const device = new Device(openSim({ starve: { group: 2, after: 3 } }));
  forceProfile(device, { forwardProgress: true });
  await expectSorted(device, "u32", makeKeys("u32", 6 * TILE), RADIX);
}, 30_000);

test.each([1, 32])(
  "fits the least workgroup memory, with subgroups of %i",
  async (subgroupSize) => {
    const driver = openSim({ subgroupSize });
    const limits = { ...driver.info.limits, workgroupBytes: 16_384, workgroupInvocations: 256 };
    const device = new Device(Object.assign(driver, { info: { ...driver.info, limits } }));
    forceProfile(device, { family: "gpu" });
    await expectSorted(device, "argsort", makeKeys("f16", 4200), { ...RADIX, type: "f16" });
  },
  30_000,
);

test("is right in the shape that NVIDIA's cards get", async () => {
  const device = await open("sim", { subgroupSize: 32 });
  forceProfile(device, { family: "nvidia", forwardProgress: true });
  await expectSorted(device, "u32", makeKeys("u64", 9000), { type: "u64", bits: [28, 44] });
}, 30_000);

test("sorts rows, whether a workgroup takes one or a part of one", async () => {
  const device = await open("sim");
  for (const [rowLength, rows] of [
    [5, 7],
    [TILE + 1, 3],
    [4200, 2],
  ]) {
    const keys = makeKeys("f16", rowLength * rows, "few");
    await expectSorted(device, "argsort", keys, { ...RADIX, type: "f16", rowLength });
  }
}, 30_000);

test.each([1, 9, 64, 65, 300])("sums the counts of %i chunks", async (chunksPerRun) => {
  const device = await open("sim", { subgroupSize: 8 });
  const given = randomWords(256 * chunksPerRun);
  const tallies = { counts: device.buffer(given), totals: device.buffer(256, { type: "u32" }) };
  const chunking = { args: { runCount: 1, chunksPerRun } };
  await withCall("test", device, (call) => sumChunks(call, chunking, tallies));
  const totals = new Uint32Array(256);
  const starts = given.map((count, at) => {
    const row = Math.floor(at / chunksPerRun);
    totals[row] += count;
    return totals[row] - count;
  });
  expectSame(await tallies.counts.read(), starts);
  expectSame(await tallies.totals.read(), totals);
});
