/** Subgroup ops against plain JavaScript. Each invocation reports its own subgroup and lane. */
import { expect, it } from "vitest";
import type { Device } from "../../src/devices/device.js";
import { type Attributes, COMBINERS, type Combiner } from "../../src/ir/attributes.js";
import type { Value } from "../../src/ir/module.js";
import type { OpName } from "../../src/ir/ops/table.js";
import { maxOf, minOf, type Scalar, toScalar } from "../../src/ir/scalar.js";
import { bool, i32, SCALARS, type ScalarType, u32 } from "../../src/ir/types.js";
import { describeDevices, doesOrRefuses } from "../support/devices.js";
import { sampleOf } from "../support/needs.js";
import { supports } from "../support/random/context.js";
import { Random } from "../support/random/source.js";
import { type Column, Sheet } from "./harness.js";

/** Leaves the last subgroup partial at every size above 4. */
const INVOCATIONS = 140;

/** An invocation's view: its row and lane, and the rows of the active lanes by lane, in order. */
interface Seat {
  readonly row: number;
  readonly lane: number;
  readonly active: ReadonlyMap<number, number>;
}

/** Gives undefined where the op promises nothing. */
type Reference = (seat: Seat) => Scalar | boolean | Scalar[] | undefined;

class Trial {
  readonly sheet = new Sheet(INVOCATIONS);
  readonly b = this.sheet.b;
  readonly random = new Random(1);
  private readonly lane = this.sheet.output(this.b.op("laneId", []));
  private readonly subgroup = this.sheet.output(this.b.op("subgroupId", []));
  private readonly checks: [string, Column, Reference, (row: number) => boolean][] = [];
  private isActive = (_row: number): boolean => true;

  constructor(readonly size: number) {}

  data(type: ScalarType, make: () => Scalar): [Value, Scalar[]] {
    const values = Array.from({ length: INVOCATIONS }, () => toScalar(type, make()));
    return [this.sheet.input(type, (row) => values[row]!), values];
  }

  check(op: OpName, args: Value[], attributes: Attributes, reference: Reference): void {
    const name = `${op} ${args[0]?.type.kind === "scalar" ? args[0].type.name : ""} ${Object.values(attributes)}`;
    const column = this.sheet.output(this.b.op(op, args, attributes));
    this.checks.push([name, column, reference, this.isActive]);
  }

  /** Builds the checks once for all lanes, and once for a scattered few. */
  everywhere(build: () => void): void {
    build();
    const [condition, taken] = this.data(bool, () => Number(this.random.chance(0.6)));
    this.isActive = (row) => taken[row] === 1;
    this.b.if(condition, [], build);
  }

  /** The first wrong result of each check. */
  async failures(device: Device): Promise<string[]> {
    await this.sheet.run(device, this.size);
    const rows = Array.from({ length: INVOCATIONS }, (_, row) => row);
    const lanes = rows.map((row) => this.lane(row)[0] as number);
    const subgroups = rows.map((row) => this.subgroup(row)[0] as number);
    const places = rows.map((row) => subgroups[row]! * this.size + lanes[row]!);
    expect(places.toSorted((a, b) => a - b)).toEqual(rows);
    const byLane = rows.toSorted((a, b) => lanes[a]! - lanes[b]!);
    return this.checks.flatMap(([name, column, reference, isActive]) => {
      const actives = [...new Set(subgroups)]
        .toSorted((a, b) => a - b)
        .map((id) => {
          const members = byLane.filter((row) => subgroups[row] === id && isActive(row));
          return new Map(members.map((row) => [lanes[row]!, row]));
        });
      for (const row of rows.filter(isActive)) {
        const seat = { row, lane: lanes[row]!, active: actives[subgroups[row]!]! };
        const wanted = reference(seat);
        const text = String(typeof wanted === "boolean" ? Number(wanted) : wanted);
        if (wanted === undefined || String(column(row)) === text) continue;
        return [
          `${name} in lane ${seat.lane} of ${[...seat.active.keys()]} is ${column(row)}, not ${text}`,
        ];
      }
      return [];
    });
  }
}

function ballotOf(lanes: Iterable<number>): number[] {
  const words = [0, 0, 0, 0];
  for (const lane of lanes) words[lane >> 5]! += 2 ** (lane % 32);
  return words;
}

function checkPlaces(trial: Trial): void {
  const { size } = trial;
  const all = Array.from({ length: size }, (_, lane) => lane);
  trial.check("subgroupSize", [], {}, () => size);
  trial.check("subgroupCount", [], {}, () => Math.ceil(INVOCATIONS / size));
  trial.check("laneMaskEq", [], {}, ({ lane }) => ballotOf([lane]));
  trial.check("laneMaskLt", [], {}, ({ lane }) => ballotOf(all.slice(0, lane)));
  trial.check("laneMaskLe", [], {}, ({ lane }) => ballotOf(all.slice(0, lane + 1)));
  trial.check("laneMaskGt", [], {}, ({ lane }) => ballotOf(all.slice(lane + 1)));
  trial.check("laneMaskGe", [], {}, ({ lane }) => ballotOf(all.slice(lane)));
}

function checkVotes(trial: Trial): void {
  const { b, random, size } = trial;
  trial.check("subgroup.elect", [], {}, ({ lane, active }) => lane === Math.min(...active.keys()));
  for (const odds of [0.5 / size, 0.5, 1 - 0.5 / size]) {
    const [vote, votes] = trial.data(bool, () => Number(random.chance(odds)));
    const ayes = ({ active }: Seat) =>
      [...active.keys()].filter((lane) => votes[active.get(lane)!]);
    trial.check("subgroup.any", [vote], {}, (seat) => ayes(seat).length > 0);
    trial.check("subgroup.all", [vote], {}, (seat) => ayes(seat).length === seat.active.size);
    trial.check("subgroup.allEqual", [b.convert(vote, i32)], {}, (seat) => {
      return ayes(seat).length % seat.active.size === 0;
    });
    trial.check("subgroup.ballot", [vote], {}, (seat) => ballotOf(ayes(seat)));
    const ballot = b.op("subgroup.ballot", [vote]);
    trial.check("ballot.bitCount", [ballot], {}, (seat) => ayes(seat).length);
    trial.check("ballot.findLsb", [ballot], {}, (seat) => ayes(seat)[0] ?? 2 ** 32 - 1);
    trial.check("ballot.findMsb", [ballot], {}, (seat) => ayes(seat).at(-1) ?? 2 ** 32 - 1);
    trial.check("ballot.bit", [ballot, b.op("laneId", [])], {}, ({ row }) => votes[row]);
  }
}

function numbers(trial: Trial, type: ScalarType): [Value, Scalar[]] {
  const { random } = trial;
  return trial.data(type, () =>
    type.family === "float" ? random.between(-9, 9) : random.integer(type),
  );
}

function checkShuffles(trial: Trial, type: ScalarType, thorough: boolean): void {
  const { b, random, size } = trial;
  const [value, values] =
    type === bool ? trial.data(bool, () => random.below(2)) : numbers(trial, type);
  const from = (
    op: OpName,
    operand: Value | number | undefined,
    source: (seat: Seat) => number,
    attributes: Attributes = {},
  ): void => {
    const second = typeof operand === "number" ? b.constant(u32, operand) : operand;
    trial.check(op, second ? [value, second] : [value], attributes, (seat) => {
      return values[seat.active.get(source(seat)) ?? -1];
    });
  };
  const [anyLane, anyLanes] = trial.data(u32, () => random.below(size));
  from("subgroup.shuffle", anyLane, ({ row }) => anyLanes[row] as number);
  from("subgroup.broadcastFirst", undefined, ({ active }) => Math.min(...active.keys()));
  if (!thorough) return;
  const delta = Math.min(3, size - 1);
  from("subgroup.broadcast", delta, () => delta);
  from("subgroup.broadcast", trial.data(u32, () => size - 1)[0], () => size - 1);
  from("subgroup.shuffleXor", size - 1, ({ lane }) => lane ^ (size - 1));
  from("subgroup.shuffleUp", delta, ({ lane }) => lane - delta);
  from("subgroup.shuffleDown", delta, ({ lane }) => lane + delta);
  from("subgroup.rotate", delta, ({ lane }) => (lane + delta) % size);
  if (size < 4) return;
  from("subgroup.rotate", 3, ({ lane }) => (lane & ~3) + ((lane + 3) % 4), { cluster: 4 });
  from("subgroup.quadBroadcast", 2, ({ lane }) => (lane & ~3) + 2);
  for (const index of [0, 1, 2]) {
    from("subgroup.quadSwap", undefined, ({ lane }) => lane ^ (index + 1), { index });
  }
}

const FOLDS: Record<Combiner, (a: bigint, b: bigint) => bigint> = {
  add: (a, b) => a + b,
  mul: (a, b) => BigInt.asIntN(64, a * b),
  min: (a, b) => (a < b ? a : b),
  max: (a, b) => (a > b ? a : b),
  and: (a, b) => a & b,
  or: (a, b) => a | b,
  xor: (a, b) => a ^ b,
};

function fold(combine: Combiner, type: ScalarType, terms: Scalar[]): Scalar {
  if (terms.length > 0) return toScalar(type, terms.map(BigInt).reduce(FOLDS[combine]));
  const [least, most] =
    type.family === "float" ? [-Infinity, Infinity] : [minOf(type), maxOf(type)];
  return toScalar(type, { add: 0, mul: 1, min: most, max: least, and: -1, or: 0, xor: 0 }[combine]);
}

function checkCombiner(trial: Trial, type: ScalarType, combine: Combiner): void {
  const factors = type.family === "float" ? [1, -1] : [1, -1, 3, 5];
  const [value, values] =
    combine === "mul" ? trial.data(type, () => trial.random.pick(factors)) : numbers(trial, type);
  const over = (
    op: OpName,
    counts: (other: number, lane: number) => boolean,
    cluster?: number,
  ): void => {
    trial.check(op, [value], { combine, cluster }, ({ lane, active }) => {
      const terms = [...active].filter(([other]) => counts(other, lane));
      return fold(
        combine,
        type,
        terms.map(([, row]) => values[row]!),
      );
    });
  };
  over("subgroup.reduce", () => true);
  over("subgroup.inclusiveScan", (other, lane) => other <= lane);
  over("subgroup.exclusiveScan", (other, lane) => other < lane);
  const cluster = Math.min(trial.size, trial.random.pick([1, 2, 4, 4, 8]));
  over("subgroup.reduce", (other, lane) => (other ^ lane) < cluster, cluster);
}

describeDevices((getDevice, _, isBrief) => {
  for (const size of isBrief ? [4, 8] : [1, 2, 4, 8, 16, 32, 64, 128]) {
    it(`runs every subgroup op on ${size} lanes`, async () => {
      const trial = new Trial(size);
      checkPlaces(trial);
      trial.everywhere(() => {
        checkVotes(trial);
        checkShuffles(trial, u32, true);
        for (const combine of COMBINERS) checkCombiner(trial, i32, combine);
      });
      await doesOrRefuses(getDevice().info.subgroupSizes.includes(size), async () => {
        expect(await trial.failures(getDevice())).toEqual([]);
      });
    });
  }

  for (const type of sampleOf(Object.values(SCALARS), isBrief ? 4 : 1)) {
    it(`shuffles and combines ${type.name}`, async () => {
      const { features, subgroupSize } = getDevice().info;
      const trial = new Trial(subgroupSize);
      const combiners = { bool: COMBINERS.slice(4), float: COMBINERS.slice(0, 4), int: COMBINERS };
      trial.everywhere(() => {
        checkShuffles(trial, type, false);
        for (const combine of combiners[type.family]) checkCombiner(trial, type, combine);
      });
      await doesOrRefuses(supports(features, type), async () => {
        expect(await trial.failures(getDevice())).toEqual([]);
      });
    });
  }
});
