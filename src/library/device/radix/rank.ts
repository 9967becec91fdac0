/**
 * Ranks a tile's keys by digit, stably. The workgroup is split into teams, each with a counter for
 * every digit, and a team holds consecutive keys: one for each of its members in every round.
 */

import { deviceFunction } from "../../../kernel/language/index.js";
import { subgroupMatch } from "../../subgroup/match.js";
import type { Matching } from "../../tuning/radix.js";
import { rank } from "../../workgroup/scan.js";
import { DIGIT_BITS, DIGITS, forOwnDigits, mapOwnDigits, startsOfDigits } from "./digits.js";

export interface Ranker {
  readonly teamSize: number;
  readonly team: number;
  readonly member: number;
  /** Gives how many keys have each of the invocation's own digits. */
  count(digits: readonly number[]): number[];
  /** Takes those counts, and gives where each of the digits starts in the sorted tile. */
  arrange(counts: readonly number[]): number[];
  /** Gives the place of the next key in the sorted tile. A barrier must follow the last. */
  place(digit: number): number;
}

export const tileRanker = /* @__PURE__ */ deviceFunction(
  {
    uses: { rank, subgroupMatch, forOwnDigits, mapOwnDigits, startsOfDigits, DIGITS, DIGIT_BITS },
  },
  (t, uses, matching: Matching): Ranker => {
    const { DIGITS } = uses;
    const isSubgroup = matching === "ballots";
    const teamSize = isSubgroup ? t.subgroupSize : 32;
    const team = isSubgroup ? t.subgroupId : t.idiv(t.localIndex, teamSize);
    const member = isSubgroup ? t.laneId : t.localIndex % teamSize;
    const teams = t.range(t.localCount / teamSize);
    const counters = t.workgroupArray(t.u32, teams.length * DIGITS);
    const masks = matching === "masks" ? t.workgroupArray(t.u32, counters.length) : counters;

    const countsOf = (digit: number): number[] => {
      return teams.map((other) => counters[digit + other * DIGITS]!);
    };

    const countDigits = (digits: readonly number[]): number[] => {
      for (const step of t.range(DIGITS / teamSize)) {
        const cell = team * DIGITS + member + step * teamSize;
        counters[cell] = 0;
        if (matching === "masks") masks[cell] = 0;
      }
      t.barrier({ memory: "workgroup" });
      for (const digit of digits) t.atomic.add(counters, team * DIGITS + digit, 1);
      t.barrier({ memory: "workgroup" });
      return uses.mapOwnDigits((digit) => countsOf(digit).reduce((sum, own) => sum + own));
    };

    const arrange = (counts: readonly number[]): number[] => {
      const starts = uses.startsOfDigits(counts);
      uses.forOwnDigits((digit, place) => {
        const owns = countsOf(digit);
        let running = starts[place]!;
        for (const other of teams) {
          counters[digit + other * DIGITS] = running;
          running += owns[other]!;
        }
      });
      t.barrier({ memory: "workgroup" });
      return starts;
    };

    const placeByBallots = (digit: number): number => {
      const { below, count, firstLane } = uses.subgroupMatch(digit, uses.DIGIT_BITS);
      // Every lane waits for the result, so one round's additions come before the next round's.
      let first = t.u32(0);
      if (below === 0) first = t.atomic.add(counters, team * DIGITS + digit, count);
      return t.subgroup.shuffle(first, firstLane) + below;
    };

    const placeByMasks = (digit: number): number => {
      const cell = team * DIGITS + digit;
      const bit = t.u32(1) << member;
      t.atomic.xor(masks, cell, bit);
      t.barrier({ memory: "workgroup" });
      const peers = masks[cell]!;
      const place = counters[cell]! + t.popcount(peers & (bit - 1));
      t.barrier({ memory: "workgroup" });
      if (peers >>> member === 1) {
        // This commutes with the next round's bits, so no barrier need come between.
        t.atomic.xor(masks, cell, peers);
        counters[cell] = place + 1;
      }
      return place;
    };

    const place = matching === "ballots" ? placeByBallots : placeByMasks;
    return { teamSize, team, member, count: countDigits, arrange, place };
  },
);
