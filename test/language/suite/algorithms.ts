/** Small versions of the algorithms that need the most of the language. */
import { type DeviceArray, deviceFunction, kernel, read, readWrite, u32 } from "heddle";
import type { Case } from "./case.js";

type Op = (a: number, b: number) => number;

const subgroupScan = deviceFunction((t, value: number, op: Op) => {
  let sum = value;
  for (let delta = 1; delta < t.subgroupSize; delta *= 2) {
    const before = t.subgroup.shuffleUp(sum, delta);
    if (t.laneId >= delta) sum = op(before, sum);
  }
  return sum;
});

/** Publishes a tile's total, and gives the sum of all tiles before it. */
const lookBack = deviceFunction(
  { uses: { TOTAL: 1 << 30, PREFIX: 2 ** 31, VALUE: 2 ** 30 - 1 } },
  (t, { TOTAL, PREFIX, VALUE }, states: DeviceArray<number>, tile: number, total: number) => {
    t.atomic.store(states, tile, TOTAL | total);
    let prefix = t.u32(0);
    for (const after of t.range(tile, 0, -1)) {
      let state: number;
      do state = t.atomic.load(states, after - 1);
      while (state === 0);
      prefix += state & VALUE;
      if (state & PREFIX) break;
    }
    t.atomic.store(states, tile, PREFIX | (prefix + total));
    return prefix;
  },
);

/** The lanes whose digit equals this lane's. */
const peersOf = deviceFunction((t, digit: number, bits: number) => {
  return t.range(bits).reduce(
    (peers, bit) => {
      const set = (digit & (1 << bit)) !== 0;
      const { x } = t.subgroup.ballot(set);
      return peers & (set ? x : ~x);
    },
    2 ** t.subgroupSize - 1,
  );
});

const numbers = Array.from({ length: 96 }, (_, index) => (index * 37) % 29);
const sumUpTo = (end: number) => numbers.slice(0, end).reduce((sum, value) => sum + value, 0);
const shape = { workgroupSize: 8, subgroupSize: 8, unchecked: true };

export const algorithms: Case[] = [
  {
    name: "a single-pass scan with look-back",
    groups: 3,
    build: () => {
      const args = {
        x: read(u32),
        ticket: readWrite(u32),
        states: readWrite(u32),
        out: readWrite(u32),
      };
      const uses = { subgroupScan, lookBack, op: (a: number, b: number) => a + b };
      return kernel(
        { ...shape, args, uses },
        (t, { x, ticket, states, out }, { subgroupScan, lookBack, op }) => {
          const last = t.subgroupSize - 1;
          const tile = t.subgroup.broadcast(t.laneId === 0 ? t.atomic.add(ticket, 0, 1) : 0, 0);
          const at = tile * t.subgroupSize + t.laneId;
          const items = [...t.view(x, t.vec4(t.u32))[at]];
          for (const i of t.range(1, 4)) items[i] = op(items[i - 1], items[i]);
          const inclusive = subgroupScan(items[3], op);
          const prefix = t.subgroup.broadcast(
            t.laneId === last ? lookBack(states, tile, inclusive) : 0,
            last,
          );
          t.view(out, t.vec4(t.u32))[at] = t.vec4(items).add(prefix + inclusive - items[3]);
        },
      );
    },
    args: {
      x: new Uint32Array(numbers),
      ticket: new Uint32Array(1),
      states: new Uint32Array(3),
      out: new Uint32Array(96),
    },
    expected: { out: numbers.map((_, index) => sumUpTo(index + 1)) },
  },
  {
    name: "a stable radix pass that ranks by ballot",
    build: () => {
      const args = { x: read(u32), out: readWrite(u32) };
      const uses = { peersOf, BITS: 3, ITEMS: 12 };
      return kernel({ ...shape, args, uses }, (t, { x, out }, { peersOf, BITS, ITEMS }) => {
        const counts = t.workgroupArray(t.u32, 2 ** BITS, { zeroed: true });
        const ranked = t.range(ITEMS).map((item) => {
          const key = x[item * t.subgroupSize + t.laneId];
          const digit = t.extractBits(key, 0, BITS);
          const peers = peersOf(digit, BITS);
          const leader = t.findLsb(peers);
          const base = t.laneId === leader ? t.atomic.add(counts, digit, t.popcount(peers)) : 0;
          t.subgroup.barrier();
          return {
            key,
            digit,
            rank: t.subgroup.shuffle(base, leader) + t.popcount(peers & t.laneMaskLt.x),
          };
        });
        const start = t.subgroup.exclusiveScan(counts[t.laneId]);
        for (const { key, digit, rank } of ranked) {
          out[t.subgroup.shuffle(start, digit) + rank] = key;
        }
      });
    },
    args: { x: new Uint32Array(numbers), out: new Uint32Array(96) },
    expected: { out: numbers.toSorted((a, b) => (a % 8) - (b % 8)) },
  },
];
