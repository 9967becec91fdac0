import { afterAll, describe, expect, it, vi } from "vitest";
import { Device } from "../../src/devices/device.js";
import { openSim } from "../../src/devices/sim/index.js";
import { argsort, merge, sort } from "../../src/index.js";
import { describeGpus } from "../support/devices.js";
import { drawOffsets } from "./merge-support.js";
import { expectSorted, makeKeys } from "./sort-support.js";
import { randomWords } from "./support.js";

describe("on sim", () => {
  const driver = openSim({ subgroupSize: 8 });
  const device = new Device(driver);
  afterAll(() => device.close());

  it.each(["hotsort", "mergepath"])("%s compiles nothing for a new length", async (algorithm) => {
    await expectSorted(device, "sort", makeKeys("u32", 600), { algorithm });
    const compiling = vi.spyOn(driver, "createPipeline");
    for (const length of [1, 77, 257, 6000]) {
      await expectSorted(device, "sort", makeKeys("u32", length), { algorithm });
    }
    await expectSorted(device, "sort", makeKeys("u32", 900), { algorithm, rowLength: 300 });
    expect(compiling).not.toHaveBeenCalled();
    compiling.mockRestore();
  });

  it("auto takes even and uneven segments", async () => {
    for (const lengths of [
      [5, 6, 7],
      [0, 1, 200],
      [3, 900],
    ]) {
      const offsets = Uint32Array.from(drawOffsets(lengths, 12));
      await expectSorted(device, "argsort", makeKeys("f32", offsets.at(-1), "edges"), { offsets });
    }
  });

  it("hotsort refuses segments that may be long", async () => {
    const options = { algorithm: "hotsort", offsets: Uint32Array.of(0, 5, 900) };
    const sorting = sort(device, new Uint32Array(900), options);
    await expect(sorting).rejects.toThrow(/hotsort takes only segments that the host can see/);
  });

  it("bad offsets, a bad order and unsorted input change nothing past the end", async () => {
    const count = 2000;
    const keys = device.buffer(randomWords(count));
    const out = device.buffer(new Uint32Array(2 * count).fill(7));
    for (const seed of [1, 2, 3, 4]) {
      const drawn = randomWords(40, seed).map((word) => (seed === 1 ? word : word % (2 * count)));
      await sort(device, keys, { offsets: device.buffer(seed === 2 ? drawn.sort() : drawn), out });
    }
    await sort(device, keys, { before: (a, b) => ((a ^ b) & 1) === 1, out });
    const half = device.buffer(randomWords(count / 2));
    await merge(device, half, half, { out });
    expect(new Set(await out.read(count))).toEqual(new Set([7]));
  });
});

describeGpus((getDevice) => {
  /** The order is right if it rises within each run, by key and then by position. */
  function expectOrder(keys, indices, offsets) {
    for (let run = 0; run + 1 < offsets.length; run++) {
      const [start, end] = [offsets[run], offsets[run + 1]];
      for (let at = start; at < end; at++) {
        const [earlier, own] = [start + indices[at - 1], start + indices[at]];
        const rises = keys[earlier] < keys[own] || (keys[earlier] === keys[own] && earlier < own);
        if (own >= end || (at > start && !rises)) expect.fail(`out of order at ${at}`);
      }
    }
  }

  it.each(["hotsort", "mergepath"])("%s is stable over 2^23 keys", async (algorithm) => {
    const keys = randomWords(2 ** 23 + 3).map((word) => word & 0x81030701);
    expectOrder(keys, await argsort(getDevice(), keys, { algorithm }), [0, keys.length]);
  });

  it("sorts a million segments beside a huge one, by offsets on the device", async () => {
    const device = getDevice();
    const offsets = drawOffsets([0, 0, 1, 2, 3, 20], 1_000_000);
    offsets.push(...drawOffsets([3_000_000], 1, 1, offsets.at(-1)));
    offsets.push(...drawOffsets([0, 5, 1408, 1409, 9000], 500, 1, offsets.at(-1)));
    const keys = randomWords(offsets.at(-1)).map((word) => word & 0x81030701);
    const onDevice = { offsets: device.buffer(Uint32Array.from(offsets)) };
    expectOrder(keys, await argsort(device, keys, onDevice), offsets);
  });
});
