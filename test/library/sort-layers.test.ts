import { expect, it } from "vitest";
import {
  f32,
  i32,
  kernel,
  read,
  readWrite,
  subgroup,
  thread,
  u32,
  workgroup,
} from "../../src/index.js";
import { describeDevices } from "../support/devices.js";
import { randomWords } from "./support.js";

const byLowBits = (a, b) => (a & 7) < (b & 7);

function sorter({ layer, each, workgroupSize, subgroupSize, type = i32, pairs, options = {} }) {
  const args = { keys: readWrite(type), values: readWrite(u32) };
  const uses = { sort: layer.sort, rank: workgroup.rank, each, pairs, options };
  return kernel({ workgroupSize, subgroupSize, args, uses }, (t, { keys, values }, uses) => {
    // On the device, to see that the memory can be used again.
    for (let base = t.u32(0); base < keys.length; base += t.localCount * uses.each) {
      const places = t.range(uses.each).map((index) => base + uses.rank() * uses.each + index);
      const own = places.map((at) => keys[at]);
      const sorted = uses.sort(own, { ...uses.options, values: uses.pairs ? places : undefined });
      for (const index of t.range(uses.each)) {
        keys[places[index]] = sorted.keys[index];
        if (uses.pairs) values[places[index]] = sorted.values[index];
      }
    }
  });
}

/** `together` invocations sort as one. */
async function check(device, together, given) {
  const { each, workgroupSize, pairs, options: { before, descending, count } = {} } = given;
  const length = 2 * workgroupSize * each;
  const input = Int32Array.from(randomWords(length, each), (word) => (word % 201) - 100);
  const [keys, values] = [device.buffer(input), device.buffer(length, { type: "u32" })];
  await device.run(sorter(given), { keys, values }, { groups: 1 });

  const less = before ?? ((a, b) => a < b);
  const compare = (i, j) =>
    (less(input[j], input[i]) - less(input[i], input[j])) * (descending ? -1 : 1);
  const order = Uint32Array.from(input.keys());
  for (let start = 0; start < length; start += together * each) {
    order.subarray(start, start + (count ?? together * each)).sort(compare);
  }
  expect(await keys.read()).toEqual(Int32Array.from(order, (at) => input[at]));
  if (pairs) expect(await values.read()).toEqual(order);
}

describeDevices((getDevice, name) => {
  const isSim = name === "sim";
  const ORDERS = [{}, { pairs: true, options: { before: byLowBits, descending: true } }];

  it.each(isSim ? [1, 2, 3, 5, 8, 13, 16, 23, 32] : [7])("a thread sorts %i keys", async (each) => {
    for (const order of [...ORDERS, { options: { descending: true } }]) {
      await check(getDevice(), 1, { layer: thread, each, workgroupSize: 32, ...order });
    }
  });

  it.each(isSim ? [1, 4, 8, 16, 32, 64, 128] : [4])(
    "a subgroup of %i sorts",
    async (subgroupSize) => {
      for (const each of isSim ? [1, 4] : [4]) {
        const shape = { layer: subgroup, each, workgroupSize: 128, subgroupSize };
        for (const order of ORDERS) await check(getDevice(), subgroupSize, { ...shape, ...order });
      }
    },
  );

  it.each(isSim ? [1, 3, 64, 100] : [96])("a workgroup of %i sorts", async (workgroupSize) => {
    const shape = { layer: workgroup, each: 5, workgroupSize };
    const partly = { pairs: true, options: { count: 3 * workgroupSize + 1 } };
    for (const order of [...ORDERS, partly]) {
      await check(getDevice(), workgroupSize, { ...shape, ...order });
    }
  });

  it("floats are in the order of sort", async () => {
    const input = Float32Array.of(NaN, 0, Infinity, -0, 1, -Infinity, -1, 0);
    const [keys, values] = [getDevice().buffer(input), getDevice().buffer(new Uint32Array(8))];
    const built = sorter({ layer: thread, each: 8, workgroupSize: 1, type: f32, pairs: true });
    await getDevice().run(built, { keys, values }, { groups: 1 });
    expect([...(await values.read())]).toEqual([5, 6, 3, 1, 7, 4, 2, 0]);
  });

  it("threads merge along the path", async () => {
    const args = { keys: read(u32), middle: u32, sources: readWrite(u32) };
    const merger = kernel({ workgroupSize: 20, args, uses: { thread } }, (t, args, { thread }) => {
      const { keys, middle } = args;
      const first = t.localIndex * 3;
      const a = { keys, start: 0, end: middle };
      const aStart = thread.mergePath(a, { keys, start: middle, end: keys.length }, first);
      const ranges = { aStart, aEnd: middle, bStart: middle + first - aStart, bEnd: keys.length };
      const { sources } = thread.merge(keys, ranges, 3);
      for (const index of t.range(3)) args.sources[first + index] = sources[index];
    });
    for (const middle of [0, 1, 25, 60]) {
      const input = randomWords(60).map((word) => word % 9);
      for (const part of [input.subarray(0, middle), input.subarray(middle)]) part.sort();
      const sources = getDevice().buffer(60, { type: "u32" });
      await getDevice().run(
        merger,
        { keys: getDevice().buffer(input), middle, sources },
        { groups: 1 },
      );
      const order = [...input.keys()].sort((i, j) => input[i] - input[j]);
      expect([...(await sources.read())]).toEqual(order);
    }
  });
});

it("a subgroup sort says what it needs", () => {
  const shape = { layer: subgroup, workgroupSize: 64 };
  expect(() => sorter({ ...shape, each: 3, subgroupSize: 8 })).toThrow(/power of two of keys/);
  expect(() => sorter({ ...shape, each: 2 })).toThrow(/needs a fixed subgroupSize/);
});
