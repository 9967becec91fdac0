/**
 * A pass that reads the keys once: each tile learns where its digits go by looking back at earlier
 * tiles (Adinets and Merrill's Onesweep). Without forward progress, it waits only so long for one,
 * and then counts that tile's keys itself.
 */
import {
  type DeviceArray,
  deviceFunction,
  kernel,
  read,
  readWrite,
  u32,
} from "../../../kernel/language/index.js";
import { extentArgs, groupIndex, lengthOf } from "../../common/extent.js";
import { cached } from "../../common/kernel-cache.js";
import { keyCodec } from "../../common/keys.js";
import { DIGITS, digitOf, forOwnDigits, mapOwnDigits, startsOfDigits } from "./digits.js";
import { passArgs } from "./pass.js";
import { scatterTile, type TileShape } from "./tile.js";

/**
 * A tile's state for a digit is a number below this, under a two-bit stage: empty, then its own
 * count, then where the digit goes on after it. Stages count on round from pass to pass, so that one
 * pass's last is the next one's empty, and the states are cleared only once.
 */
export const STAGE = 2 ** 30;

export interface SweepShape extends TileShape {
  /** How many earlier tiles are read at once. */
  readonly window: number;
  /** How many times a silent tile is polled, unless it is safe to wait for ever. */
  readonly patience: number | undefined;
}

/**
 * Adds up a digit's states, from the tile before this one back to one that is complete. `standIn`
 * works out what a silent tile would have published first.
 */
const lookBack = /* @__PURE__ */ deviceFunction(
  { uses: { DIGITS, STAGE } },
  (
    t,
    { DIGITS, STAGE },
    states: DeviceArray<number>,
    { tile, digit, empty }: Record<"tile" | "digit" | "empty", number>,
    { window, patience }: SweepShape,
    standIn: (silent: number, digit: number) => number,
  ): number => {
    let [sum, next, polls] = [t.u32(0), tile - 1, t.u32(0)];
    while (true) {
      const seen = t.range(window).map((back) => {
        return t.atomic.load(states, (t.max(next, back) - back) * DIGITS + digit) - empty;
      });
      for (const state of seen) {
        if (state < STAGE) break;
        sum += state % STAGE;
        if (state >= 2 * STAGE) return sum;
        next--;
      }
      if (patience === undefined) continue;
      polls = seen[0]! < STAGE ? polls + 1 : t.u32(0);
      if (polls === patience) {
        sum += standIn(next, digit);
        if (next === 0) return sum;
        next--;
        polls = t.u32(0);
      }
    }
  },
);

export const oneSweepKernel = /* @__PURE__ */ cached((shape: SweepShape) =>
  kernel(
    {
      name: "radix_one_sweep",
      workgroupSize: shape.threads,
      subgroupSize: shape.subgroupSize,
      occupancy: shape.occupancy,
      args: {
        ...extentArgs(),
        ...passArgs(shape),
        totals: read(u32),
        states: readWrite(u32),
        pass: u32,
      },
      uses: {
        shape,
        groupIndex,
        lengthOf,
        scatterTile,
        lookBack,
        DIGITS,
        STAGE,
        keyCodec,
        digitOf,
        forOwnDigits,
        mapOwnDigits,
        startsOfDigits,
      },
      unchecked: true,
    },
    (t, args, uses) => {
      const { shape, DIGITS, STAGE } = uses;
      const { states, totals, pass } = args;
      const tile = uses.groupIndex();
      const tileLength = shape.items * t.localCount;
      const start = tile * tileLength;
      const end = uses.lengthOf(args, shape.kind === "counted");
      if (start >= end) return;

      const empty = pass * (2 * STAGE);
      const publish = (digit: number, stage: number, value: number): void => {
        t.atomic.store(states, tile * DIGITS + digit, empty + stage * STAGE + (value % STAGE));
      };
      const standIn = (silent: number, digit: number): number => {
        const { word, encode } = uses.keyCodec(shape.order);
        let sum = t.u32(0);
        for (const at of t.range(silent * tileLength, (silent + 1) * tileLength)) {
          sum += t.u32(uses.digitOf(encode(t.view(args.keys, word)[at]!), args) === digit);
        }
        for (const lower of t.range(silent === 0 ? digit : 0)) {
          sum += totals[pass * DIGITS + lower]!;
        }
        return sum;
      };
      let origins = uses.mapOwnDigits(() => t.u32(0));
      if (tile === 0) {
        origins = uses.startsOfDigits(uses.mapOwnDigits((digit) => totals[pass * DIGITS + digit]!));
      }
      uses.scatterTile(args, shape, {
        runStart: t.u32(0),
        start,
        length: t.min(end - start, tileLength),
        announce: (counts) => {
          uses.forOwnDigits((digit, place) => {
            publish(digit, tile === 0 ? t.u32(2) : t.u32(1), origins[place]! + counts[place]!);
          });
        },
        locate: (counts) => {
          return uses.mapOwnDigits((digit, place) => {
            if (tile === 0) return origins[place]!;
            const target = uses.lookBack(states, { tile, digit, empty }, shape, standIn);
            publish(digit, 2, target + counts[place]!);
            return target;
          });
        },
      });
    },
  ),
);
