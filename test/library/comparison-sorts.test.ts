import { describe, it } from "vitest";
import { open } from "../../src/index.js";
import { forceProfile } from "../../src/library/common/profile.js";
import { hotsort } from "../../src/library/device/hotsort/index.js";
import { mergepath } from "../../src/library/device/mergepath/index.js";
import { describeDevices } from "../support/devices.js";
import { isLong, sampleOf } from "../support/needs.js";
import { checkSort, drawOffsets } from "./merge-support.js";
import { randomWords } from "./support.js";

const ALGORITHMS = Object.entries({ hotsort, mergepath });
const TYPES = ["u32", "i32", "f32", "u64", "i64", "f64", "f16", "u8", "i16"];
const byLowByte = (a, b) => (a & 255) < (b & 255);

describeDevices((getDevice, name, isBrief) => {
  const isSim = name === "sim";
  const stride = isSim || name === "cpu" ? 2 : 1;
  /** About a tile, so that each case reaches the merges on every device. */
  const unit = () => (getDevice().info.gpu ? 4100 : 260);

  describe.each(ALGORITHMS)("%s", (_, algorithm) => {
    const check = (options) => checkSort(getDevice(), algorithm, options);

    it("sorts lengths on either side of each tile", async () => {
      const tiles = getDevice().info.gpu ? [1408, 2048, 4096, 4352] : [160, 240, 256];
      const edges = tiles.flatMap((tile) => [tile - 1, tile, tile + 1, 2 * tile, 4 * tile + 1]);
      for (const length of [1, 2, 3, 17, 33, ...edges, 35 * unit()]) await check({ length });
    });

    const rows = isSim && !isLong ? 700 : 70_000;
    it(`sorts ${rows} rows`, async () => {
      const keys = Float32Array.from({ length: 3 * rows }, (_, at) => [5, 1, 3][at % 3]);
      const options = { type: "f32", keys, length: keys.length, values: "indices", keyless: true };
      await check({ ...options, rowLength: 3 });
    });

    it("sorts short segments", async () => {
      const offsets = drawOffsets([0, 0, 1, 2, 7, 40, 200], 60, 1, 3);
      await check({ length: offsets.at(-1) + 5, offsets, values: "indices" });
    });

    if (isBrief) return;

    it("sorts ordered, reversed, constant and few-valued keys stably", async () => {
      const length = 3 * unit();
      const random = randomWords(length);
      const patterns = [(at) => at, (at) => -at, () => -1, (at) => -(random[at] % 3)];
      for (const pattern of patterns) {
        const keys = Uint32Array.from(random, (_, at) => pattern(at));
        await check({ length, keys, values: "u32" });
        await check({ length, keys, values: "u32", inPlace: true });
      }
    });

    it.each(isSim ? sampleOf(TYPES, 2) : ["f64", "f16"])("keeps every bit of %s", async (type) => {
      const variants = [{}, { descending: true, values: "indices" }];
      if (isSim && type[0] === "f") variants.push({ descending: true }, { values: type });
      if (!isSim) variants.splice(type === "f64" ? 1 : 0, 1);
      for (const variant of variants) {
        await check({ type, length: 100, inPlace: true, ...variant });
        await check({ type, length: 2 * unit() + 9, inPlace: true, ...variant });
      }
    });

    it("takes a count from the device, and leaves the rest alone", async () => {
      const length = 5 * unit();
      for (const count of [0, 1, 100, 2 * unit() + 1, length, length + 5]) {
        await check({ length, count, values: "u32" });
      }
    });

    it("sorts rows", async () => {
      const rowLengths = [1, 3, 32, 33, 80, 200, unit(), 3 * unit() + 1];
      for (const rowLength of sampleOf(rowLengths, stride, Number(isSim))) {
        const length = rowLength * (rowLength < 100 ? 37 : 3);
        await check({ type: "f32", length, rowLength, values: "indices", keyless: true });
      }
    });
  });

  if (isBrief) return;

  it("mergepath sorts any mix of segments", async () => {
    const [small, large] = [unit() >> 2, unit()];
    const mixes = [
      [0, 0, 0, 1],
      [0, 1, 2, 9, small, large, 5 * large],
      [small, large],
      [160, 320],
    ];
    for (const [seed, mix] of mixes.entries()) {
      const offsets = drawOffsets(
        mix,
        mix.includes(large) ? 20 : 700 / mix.at(-1) + 9,
        seed,
        seed * 300,
      );
      const options = { length: offsets.at(-1) + seed * 200, offsets, values: "indices" };
      await checkSort(getDevice(), mergepath, options);
      await checkSort(getDevice(), mergepath, { ...options, unseen: true, inPlace: true });
    }
  });

  it("mergepath moves values that are wider or narrower than the keys", async () => {
    const length = 3 * unit();
    await checkSort(getDevice(), mergepath, { length, type: "u8", values: "f64" });
    await checkSort(getDevice(), mergepath, { length, type: "i64", values: "i16" });
  });

  it("mergepath takes a comparator", async () => {
    const options = { length: 4 * unit(), before: byLowByte };
    await checkSort(getDevice(), mergepath, options);
    await checkSort(getDevice(), mergepath, { ...options, descending: true, rowLength: 20 });
    const byMagnitude = (a, b) => Math.abs(a) < Math.abs(b);
    const keys = Float32Array.from(randomWords(options.length), (word) => (word % 41) - 20);
    await checkSort(getDevice(), mergepath, { ...options, type: "f32", keys, before: byMagnitude });
  });
});

describe.each(ALGORITHMS)("%s on sim", (_, algorithm) => {
  it.each(sampleOf([1, 8, 4, 32, 16, 64, 128], 2))("with subgroups of %i", async (subgroupSize) => {
    const device = await open("sim", { subgroupSize });
    await checkSort(device, algorithm, { length: 2500, values: "indices" });
    await checkSort(device, algorithm, { length: 350, rowLength: 50 });
    device.close();
  });

  it.each(["nvidia", "gpu"])("with the shapes for %s", async (family) => {
    const device = await open("sim", { subgroupSize: 32 });
    forceProfile(device, { family });
    await checkSort(device, algorithm, { length: 9000 });
    device.close();
  });
});
