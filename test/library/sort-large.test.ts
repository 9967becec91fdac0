/** Sizes that only a GPU sorts in good time. The results are checked in one pass on the host. */
import { expect, test } from "vitest";
import { argsort, sort, sortPairs, topK } from "../../src/index.js";
import { describeGpus } from "../support/devices.js";
import { expectSameBits, expectSorted, makeKeys } from "./sort-support.js";
import { randomWords } from "./support.js";

function firstOutOfOrder(keys, order: Uint32Array): number {
  for (let at = 1; at < order.length; at++) {
    const [earlier, later] = [order[at - 1], order[at]];
    if (!(keys[earlier] < keys[later] || (keys[earlier] === keys[later] && earlier < later))) {
      return at;
    }
  }
  return -1;
}

function checksum(words: Uint32Array): number {
  let sum = 0;
  for (let at = 0; at < words.length; at++) sum = (sum + Math.imul(words[at], words[at] | 1)) | 0;
  return sum;
}

describeGpus((getDevice) => {
  test("sorts 2^28 keys in place", async () => {
    const keys = randomWords(2 ** 28);
    const buffer = getDevice().buffer(keys);
    const sorted = await (await sort(getDevice(), buffer, { out: buffer })).read();
    buffer.destroy();
    let at = 1;
    while (at < sorted.length && sorted[at - 1] <= sorted[at]) at++;
    expect([at, checksum(sorted)]).toEqual([keys.length, checksum(keys)]);
  }, 120_000);

  test("is stable over thousands of tiles", async () => {
    const keys = randomWords(2 ** 24 + 3).map((word) => word & 0x81030701);
    const order = await argsort(getDevice(), keys);
    expect([order.length, firstOutOfOrder(keys, order)]).toEqual([keys.length, -1]);
    const top = await topK(getDevice(), keys, 100_000, { descending: false });
    expectSameBits(top.indices, order.slice(0, 100_000), "topK");
  }, 120_000);

  test("is stable in long rows", async () => {
    const rowLength = 2 ** 18 + 5;
    const keys = randomWords(33 * rowLength).map((word) => word & 0x81030701);
    const order = await argsort(getDevice(), keys, { rowLength });
    for (let start = 0; start < keys.length; start += rowLength) {
      const rowOf = (array) => array.subarray(start, start + rowLength);
      expect(firstOutOfOrder(rowOf(keys), rowOf(order))).toBe(-1);
    }
  }, 120_000);

  test("moves wide values with wide keys, up to a count on the device", async () => {
    const [device, count] = [getDevice(), 3_000_001];
    const keys = makeKeys("i64", count + 50_000);
    const options = { count: device.buffer(Uint32Array.of(count)), algorithm: "radix" } as const;
    const pairs = await sortPairs(device, device.buffer(keys), keys, options);
    const expected = keys.slice(0, count).sort();
    expectSameBits(await pairs.keys.read(0, count), expected, "keys");
    expectSameBits(await pairs.values.read(0, count), expected, "values");
  }, 120_000);

  test("sorts 70,000 rows, and a few long ones", async () => {
    const keys = makeKeys("f32", 210_000, "edges");
    for (const rowLength of [3, 70_000]) {
      await expectSorted(getDevice(), "argsort", keys, { rowLength, algorithm: "radix" });
    }
  }, 120_000);
});
