import { expect, it } from "vitest";
import {
  kernel,
  read,
  readWrite,
  subgroup,
  thread,
  u32,
  vec2,
  workgroup,
} from "../../src/index.js";
import { subgroupReduce, subgroupScan } from "../../src/library/subgroup/scan.js";
import { rank, workgroupReduce, workgroupScan } from "../../src/library/workgroup/scan.js";
import { describeDevices } from "../support/devices.js";
import { AFFINE, plainScan, randomWords } from "./support.js";

const OPERATORS = [
  { options: {}, combine: (a, b) => (a + b) >>> 0, identity: 0 },
  { options: { op: "min" }, combine: Math.min, identity: 2 ** 32 - 1 },
  { options: { op: AFFINE.op, identity: AFFINE.identity }, ...AFFINE },
];

function layered(workgroupSize, subgroupSize, options) {
  const args = { x: read(u32), out: readWrite(u32) };
  const uses = { rank, subgroupScan, subgroupReduce, workgroupScan, workgroupReduce, options };
  return kernel({ workgroupSize, subgroupSize, args, uses }, (t, { x, out }, uses) => {
    // Twice, to see that the memory can be used again.
    for (let round = t.u32(0); round * t.localCount < x.length; round++) {
      const at = round * t.localCount + uses.rank();
      const near = uses.subgroupScan(x[at], uses.options);
      const far = uses.workgroupScan(x[at], uses.options);
      const results = [
        ...[near.exclusive, near.inclusive, near.total, uses.subgroupReduce(x[at], uses.options)],
        ...[far.exclusive, far.inclusive, far.total, uses.workgroupReduce(x[at], uses.options)],
      ];
      for (const index of t.range(8)) out[at * 8 + index] = results[index];
    }
  });
}

function inGroups(values, size, operator) {
  const rows = [];
  for (let start = 0; start < values.length; start += size) {
    const part = values.subarray(start, start + size);
    const [exclusive, inclusive] = [false, true].map((own) => plainScan(part, operator, own));
    const total = inclusive.at(-1);
    rows.push(...Array.from(part, (_, at) => [exclusive[at], inclusive[at], total, total]));
  }
  return rows;
}

describeDevices((getDevice, name) => {
  const everySize = [1, 4, 8, 16, 32, 64, 128].flatMap((size) => [
    [256, size],
    [100, size],
  ]);
  const cases = [[70, undefined], ...(name === "sim" ? [...everySize, [3, 4]] : [[128, 4]])];

  it.each(cases)("scans %i invocations in subgroups of %s", async (count, fixed) => {
    const device = getDevice();
    const x = AFFINE.values(2 * count);
    for (const operator of name === "sim" ? OPERATORS : OPERATORS.slice(2)) {
      const out = device.buffer(x.length * 8, { type: "u32" });
      const built = layered(count, fixed, operator.options);
      await device.run(built, { x: device.buffer(x), out }, { groups: 1 });
      const expected = [x.subarray(0, count), x.subarray(count)].flatMap((round) => {
        const near = inGroups(round, fixed ?? device.info.subgroupSize, operator);
        return inGroups(round, count, operator).flatMap((far, at) => [...near[at], ...far]);
      });
      expect(await out.read()).toEqual(new Uint32Array(expected));
    }
  });

  it("scans registers and vectors", async () => {
    const device = getDevice();
    const args = { x: read(vec2(u32)), out: readWrite(vec2(u32)) };
    const uses = { thread, workgroup };
    const built = kernel({ workgroupSize: 64, args, uses }, (t, { x, out }, uses) => {
      const places = t.range(3).map((item) => uses.workgroup.rank() * 3 + item);
      const items = places.map((at) => x[at]);
      const before = uses.workgroup.scan(uses.thread.reduce(items)).exclusive;
      const { exclusive } = uses.thread.scan(items);
      for (const item of t.range(3)) out[places[item]] = before.add(exclusive[item]);
    });
    const x = randomWords(384);
    const out = device.buffer(384, { type: "u32" });
    await device.run(built, { x: device.buffer(x), out }, { groups: 1 });
    const expected = new Uint32Array(384);
    for (let at = 2; at < 384; at++) expected[at] = expected[at - 2] + x[at - 2];
    expect(await out.read()).toEqual(expected);
  });

  it("counts by ballot, at a size that the kernel leaves open", async () => {
    const device = getDevice();
    const args = { x: read(u32), out: readWrite(vec2(u32)) };
    const uses = { subgroup, workgroup };
    const built = kernel({ workgroupSize: 128, args, uses }, (t, { x, out }, uses) => {
      const at = uses.workgroup.rank();
      const { exclusive, total } = uses.subgroup.count(x[at] === 1);
      out[at] = t.vec2(exclusive, total);
    });
    const x = randomWords(128).map((word) => word & 1);
    const out = device.buffer(256, { type: "u32" });
    await device.run(built, { x: device.buffer(x), out }, { groups: 1 });
    const scanned = inGroups(x, device.info.subgroupSize, OPERATORS[0]);
    expect([...(await out.read())]).toEqual(scanned.flatMap((row) => [row[0], row[2]]));
  });
});
