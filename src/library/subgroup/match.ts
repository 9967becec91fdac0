/** Finds the lanes that hold the same small number. Every lane of the subgroup must call it. */
import { deviceFunction } from "../../kernel/language/index.js";

export interface Peers {
  /** How many lower lanes hold the same number. */
  readonly below: number;
  /** The highest lane that holds it. */
  readonly lastLane: number;
}

/** Compares the low `bits` bits of a u32, with a ballot for each. The kernel must fix its size. */
export const subgroupMatch = /* @__PURE__ */ deviceFunction(
  (t, value: number, bits: number): Peers => {
    const lanesInWord = Math.min(t.subgroupSize, 32);
    const words = t.range(t.subgroupSize / lanesInWord);
    const peers = words.map(() => t.u32(2 ** lanesInWord - 1));
    for (const bit of t.range(bits)) {
      const isSet = (value & (2 ** bit)) !== 0;
      const ballot = t.subgroup.ballot(isSet);
      for (const word of words) peers[word]! &= t.select(isSet, ballot[word]!, ~ballot[word]!);
    }
    let [below, lastLane] = [t.u32(0), t.findMsb(peers[0]!)];
    for (const word of words) {
      below += t.popcount(peers[word]! & t.laneMaskLt[word]!);
      if (word > 0 && peers[word] !== 0) lastLane = t.findMsb(peers[word]!) + 32 * word;
    }
    return { below, lastLane };
  },
);
