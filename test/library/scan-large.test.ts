import { expect, it } from "vitest";
import { compact, reduce, releaseScratch, scan } from "../../src/library/index.js";
import { describeGpus } from "../support/devices.js";
import { AFFINE, expectSame, ORDERED, plainScan } from "./support.js";

const isEven = (value) => (value & 1) === 0;

/** `x`, scanned and compacted by plain JavaScript: once for all devices, as it takes seconds. */
const problems = new Map();

function problemOf(length) {
  if (!problems.has(length)) {
    const x = AFFINE.values(length);
    const evens = new Uint32Array(length);
    let kept = 0;
    for (let at = 0; at < length; at++) {
      evens[kept] = x[at];
      kept += ~x[at] & 1;
    }
    problems.set(length, {
      x,
      scanned: plainScan(x, AFFINE, true),
      evens: evens.subarray(0, kept),
    });
  }
  return problems.get(length);
}

describeGpus(
  (getDevice) => {
    it("takes 2^28 elements on a GPU, and 2^20 on cpu", async () => {
      const device = getDevice();
      const { x, scanned, evens } = problemOf(device.info.gpu ? 2 ** 28 : 2 ** 20);
      const buffer = device.buffer(x);
      expect(await reduce(device, buffer, ORDERED)).toBe(scanned.at(-1));
      const compacted = await compact(device, buffer, isEven);
      expectSame(await compacted.read(), evens);
      await scan(device, buffer, { ...ORDERED, inclusive: true, out: buffer });
      expectSame(await buffer.read(), scanned);
      for (const used of [buffer, compacted]) used.destroy();
      releaseScratch(device);
    });
  },
  ["cpu"],
);
