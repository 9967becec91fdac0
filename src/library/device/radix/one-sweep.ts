/**
 * A pass that reads the keys once: each tile learns where its digits go by looking back at earlier
 * tiles (Adinets and Merrill's Onesweep). It waits for them, so it needs forward progress.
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
import { DIGITS, forOwnDigits, mapOwnDigits, startsOfDigits } from "./digits.js";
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
}

/** Adds up the states for one digit, from the tile before `cell` back to one that is complete. */
const lookBack = /* @__PURE__ */ deviceFunction(
  { uses: { DIGITS, STAGE } },
  (t, uses, states: DeviceArray<number>, cell: number, empty: number, window: number): number => {
    const { DIGITS, STAGE } = uses;
    let [sum, next] = [t.u32(0), cell - DIGITS];
    while (true) {
      const seen = t.range(window).map((back) => {
        const at = t.max(t.i32(next) - back * DIGITS, t.i32(cell % DIGITS));
        return t.atomic.load(states, t.u32(at)) - empty;
      });
      for (const state of seen) {
        if (state < STAGE) break;
        sum += state % STAGE;
        if (state >= 2 * STAGE) return sum;
        next -= DIGITS;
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
        ...{ shape, groupIndex, lengthOf, scatterTile, lookBack, DIGITS, STAGE },
        ...{ forOwnDigits, mapOwnDigits, startsOfDigits },
      },
      unchecked: true,
    },
    (t, args, uses) => {
      const { shape, DIGITS, STAGE } = uses;
      const { states, totals, pass } = args;
      const tile = uses.groupIndex();
      const start = tile * (shape.items * t.localCount);
      const end = uses.lengthOf(args, shape.kind === "counted");
      if (start >= end) return;

      const empty = pass * (2 * STAGE);
      const publish = (digit: number, stage: number, value: number): void => {
        t.atomic.store(states, tile * DIGITS + digit, empty + stage * STAGE + (value % STAGE));
      };
      let origins = uses.mapOwnDigits(() => t.u32(0));
      if (tile === 0) {
        origins = uses.startsOfDigits(uses.mapOwnDigits((digit) => totals[pass * DIGITS + digit]!));
      }
      uses.scatterTile(args, shape, {
        runStart: t.u32(0),
        start,
        length: t.min(end - start, shape.items * t.localCount),
        announce: (counts) => {
          uses.forOwnDigits((digit, place) => {
            publish(digit, tile === 0 ? t.u32(2) : t.u32(1), origins[place]! + counts[place]!);
          });
        },
        locate: (counts) => {
          return uses.mapOwnDigits((digit, place) => {
            if (tile === 0) return origins[place]!;
            const target = uses.lookBack(states, tile * DIGITS + digit, empty, shape.window);
            publish(digit, 2, target + counts[place]!);
            return target;
          });
        },
      });
    },
  ),
);
