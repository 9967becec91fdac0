/** Atomics, barriers and accesses out of range, against plain JavaScript. */
import { expect, it } from "vitest";
import type { Attributes } from "../../src/ir/attributes.js";
import { zeroOf } from "../../src/ir/constants.js";
import type { Global, Value } from "../../src/ir/module.js";
import { type Scalar, toScalar } from "../../src/ir/scalar.js";
import {
  arrayOf,
  f32,
  i32,
  i64,
  pointerTo,
  type ScalarType,
  structOf,
  type Type,
  u32,
  u64,
} from "../../src/ir/types.js";
import { describeDevices, doesOrRefuses } from "../support/devices.js";
import { Random } from "../support/random/source.js";
import { type Column, Sheet } from "./harness.js";

const BARRIER: Attributes = { execution: "workgroup", scope: "workgroup", memory: "all" };
const RELAXED: Attributes = { scope: "device", order: "relaxed" };

function workgroupMemory(sheet: Sheet, type: Type): Global {
  const name = `shared${sheet.module.globals.length}`;
  const global: Global = {
    kind: "global",
    name,
    type: pointerTo("workgroup", type),
    access: "readWrite",
  };
  sheet.module.globals.push(global);
  return global;
}

function rowsOf<T>(sheet: Sheet, value: (row: number) => T): T[][] {
  return Array.from({ length: sheet.rows }, (_, row) => [value(row)]);
}

const UPDATES = {
  add: (a: bigint, b: bigint) => a + b,
  min: (a: bigint, b: bigint) => (a < b ? a : b),
  max: (a: bigint, b: bigint) => (a > b ? a : b),
  sub: (a: bigint, b: bigint) => a - b,
  and: (a: bigint, b: bigint) => a & b,
  or: (a: bigint, b: bigint) => a | b,
  xor: (a: bigint, b: bigint) => a ^ b,
};

const ATOMIC_TYPES = [
  [u32, undefined],
  [i32, undefined],
  [u64, "int64-atomics"],
  [i64, "int64-atomics"],
  [f32, "float-atomics"],
] as const;

describeDevices((getDevice) => {
  async function checkAtomics(type: ScalarType, space: "storage" | "workgroup"): Promise<void> {
    const sheet = new Sheet(72);
    const { b, row } = sheet;
    const random = new Random(type.id);
    const number = (): Scalar =>
      type.family === "float" ? random.between(-999, 999) : random.integer(type);
    const [starts, operands] = [0, 1].map(() => Array.from({ length: sheet.rows }, number)) as [
      Scalar[],
      Scalar[],
    ];
    const [start, operand] = [starts, operands].map((all) =>
      sheet.input(type, (at) => all[at]!),
    ) as [Value, Value];
    const cells =
      space === "storage"
        ? sheet.scratch(arrayOf(type, sheet.rows))
        : workgroupMemory(sheet, arrayOf(type, sheet.rows));
    const relaxed: Attributes = space === "storage" ? RELAXED : { ...RELAXED, scope: "workgroup" };
    const own = b.element(cells, row);
    const current = () => sheet.output(b.op("atomic.load", [own], relaxed));
    const checks: [name: string, column: Column, wanted: (row: number) => Scalar][] = [];

    const names = Object.keys(UPDATES).slice(0, type.family === "float" ? 3 : undefined);
    for (const name of names as (keyof typeof UPDATES)[]) {
      const apply = (x: Scalar, y: Scalar) => toScalar(type, UPDATES[name](BigInt(x), BigInt(y)));
      b.emit("atomic.store", [own, start], relaxed);
      const before = sheet.output(b.op(`atomic.${name}`, [own, operand], relaxed));
      checks.push([`${name} gives`, before, (at) => starts[at]!]);
      checks.push([`${name} leaves`, current(), (at) => apply(starts[at]!, operands[at]!)]);

      // Six invocations, from different subgroups, contend for each of the first twelve cells.
      b.store(own, start);
      b.emit("barrier", [], BARRIER);
      b.emit(`atomic.${name}`, [b.element(cells, b.binary("rem", row, 12)), operand], relaxed);
      b.emit("barrier", [], BARRIER);
      const total = (at: number) =>
        operands.filter((_, from) => from % 12 === at).reduce(apply, starts[at]!);
      checks.push([`contended ${name}`, sheet.output(b.load(own)), total]);
    }
    b.store(own, start);
    const swapped = sheet.output(b.op("atomic.exchange", [own, operand], relaxed));
    checks.push(["exchange gives", swapped, (at) => starts[at]!]);
    checks.push(["exchange leaves", current(), (at) => operands[at]!]);
    if (type.family === "int") {
      const topBit = b.shl(b.convert(b.and(row, 1), type), type.bits - 1);
      const found = b.op("atomic.compareExchange", [own, b.xor(operand, topBit), start], relaxed);
      checks.push(["compareExchange gives", sheet.output(found), (at) => operands[at]!]);
      checks.push(["compareExchange leaves", current(), (at) => (at % 2 ? operands : starts)[at]!]);
    }
    await sheet.run(getDevice());
    for (const [name, column, wanted] of checks) {
      expect(sheet.read(column), name).toEqual(rowsOf(sheet, wanted));
    }
  }

  for (const [type, feature] of ATOMIC_TYPES) {
    for (const space of ["storage", "workgroup"] as const) {
      it(`runs every atomic on ${type.name} in ${space} memory`, async () => {
        const isAble = !feature || getDevice().info.features.includes(feature);
        await doesOrRefuses(isAble, () => checkAtomics(type, space));
      });
    }
  }

  it("hands out each ticket once across workgroups", async () => {
    const sheet = new Sheet(50, 7);
    const { b } = sheet;
    const counters = sheet.scratch(arrayOf(u32, 2));
    const added = sheet.output(
      b.op("atomic.add", [b.element(counters, 0), b.constant(u32, 1)], RELAXED),
    );
    const [won] = b.loop([b.constant(u32, 0)], [u32], ([guess], loop) => {
      const args = [b.element(counters, 1), guess!, b.add(guess!, 1)];
      const found = b.op("atomic.compareExchange", args, RELAXED);
      b.if(b.eq(found, guess!), [], () => b.exit(loop, [found]));
      return [found];
    });
    const columns = [added, sheet.output(won!)];
    await sheet.run(getDevice());
    for (const column of columns) {
      const tickets = sheet.read(column).toSorted((x, y) => Number(x) - Number(y));
      expect(tickets).toEqual(rowsOf(sheet, (row) => row));
    }
  });

  it("scans through workgroup memory, with barriers in a loop, at every subgroup size", async () => {
    const sheet = new Sheet(100, 3);
    const { b } = sheet;
    const sums = workgroupMemory(sheet, arrayOf(u32, 100));
    const local = b.op("localIndex", []);
    const first = [b.constant(u32, 1), sheet.input(u32, (row) => row)];
    const [total] = b.loop(first, [u32], ([step, sum], loop) => {
      b.if(b.ge(step!, 100), [], () => b.exit(loop, [sum!]));
      b.store(b.element(sums, local), sum!);
      b.emit("barrier", [], BARRIER);
      const [left] = b.if(
        b.ge(local, step!),
        [u32],
        () => [b.load(b.element(sums, b.sub(local, step!)))],
        () => [zeroOf(u32)],
      );
      b.emit("barrier", [], BARRIER);
      return [b.mul(step!, 2), b.add(sum!, left!)];
    });
    const column = sheet.output(total!);
    const wanted = rowsOf(sheet, (row) => ((2 * row - (row % 100)) * ((row % 100) + 1)) / 2);
    for (const size of getDevice().info.subgroupSizes) {
      await sheet.run(getDevice(), size);
      expect(sheet.read(column), `${size} lanes`).toEqual(wanted);
    }
  });

  it("passes values between lanes across a subgroup barrier", async () => {
    const { subgroupSizes, subgroupSize } = getDevice().info;
    const sheet = new Sheet(128);
    const { b } = sheet;
    const slots = workgroupMemory(sheet, arrayOf(u32, 128));
    const slot = b.add(b.mul(b.op("subgroupId", []), b.op("subgroupSize", [])), b.op("laneId", []));
    b.store(b.element(slots, slot), b.mul(slot, 3));
    b.emit("fence", [], { scope: "subgroup", order: "acquireRelease", memory: "workgroup" });
    b.emit("barrier", [], { execution: "subgroup", scope: "subgroup", memory: "workgroup" });
    const [places, found] = [
      sheet.output(slot),
      sheet.output(b.load(b.element(slots, b.xor(slot, 1)))),
    ];
    for (const size of subgroupSizes.filter((size) => size >= 2 && size <= subgroupSize)) {
      await sheet.run(getDevice(), size);
      expect(sheet.read(found)).toEqual(rowsOf(sheet, (row) => (Number(places(row)) ^ 1) * 3));
    }
  });

  it("zeroes workgroup memory that asks for it, in every workgroup", async () => {
    const sheet = new Sheet(7, 40);
    const { b } = sheet;
    const type = arrayOf(u32, 30);
    const cells = Object.assign(workgroupMemory(sheet, type), { initializer: zeroOf(type) });
    const own = b.element(cells, b.add(b.mul(b.op("localIndex", []), 4), 5));
    b.store(own, b.add(b.load(own), sheet.row));
    b.emit("barrier", [], BARRIER);
    const column = sheet.output(b.load(own));
    await sheet.run(getDevice());
    expect(sheet.read(column)).toEqual(rowsOf(sheet, (row) => row));
  });

  it.each(["private", "workgroup", "storage"])(
    "keeps a bad index inside its %s array",
    async (space) => {
      const indices = [4, 5, -1, 2 ** 30, -(2 ** 31), 2 ** 31 - 1];
      const sheet = new Sheet(indices.length);
      const { b, row } = sheet;
      const members = [u32, arrayOf(u32, 4), u32].map((type, at) => ({ name: `m${at}`, type }));
      const type = arrayOf(structOf("Fenced", members), sheet.rows);
      const shared = space === "storage" ? sheet.scratch(type) : undefined;
      const all = shared ?? (space === "private" ? b.variable(type) : workgroupMemory(sheet, type));
      const own = b.element(all, row);
      const [fence, filling] = [b.constant(u32, 99), b.constant(u32, 1)];
      b.store(
        own,
        b.construct(type.element, [fence, b.generate(members[1]!.type, () => filling), fence]),
      );
      const outside = b.element(
        b.member(own, 1),
        sheet.input(i32, (at) => indices[at]!),
      );
      const loaded = sheet.output(b.load(outside));
      b.store(outside, b.constant(u32, 7));
      const fences = sheet.output(b.add(b.load(b.member(own, 0)), b.load(b.member(own, 2))));
      await sheet.run(getDevice());
      expect(
        sheet
          .read(loaded)
          .flat()
          .filter((value) => value > 1),
      ).toEqual([]);
      expect(sheet.read(fences)).toEqual(rowsOf(sheet, () => 198));
    },
  );
});
