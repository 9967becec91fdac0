/**
 * Decoupled look-back (Merrill and Garland, 2016): each tile publishes its total, adds up those of
 * the tiles before it until one has published its whole prefix, and then publishes its own prefix.
 * It waits for earlier workgroups without limit, so it needs `Profile.forwardProgress`.
 *
 * A tile's state is one or more words, each with a status in its upper half and a piece of the value
 * in its lower. A reader takes the value only when all statuses agree, so relaxed atomics suffice.
 */
import { type DeviceArray, deviceFunction } from "../../kernel/language/index.js";
import type { NumberType } from "../common/types.js";
import { subgroupReduce } from "../subgroup/scan.js";
import { type OperatorOptions, operatorFor } from "../thread/operator.js";

const STATUS = { EMPTY: 0, TOTAL: 1, PREFIX: 2 };

/** The bytes of state for each tile, which must start as zeros. `word` is u32 or u64. */
export function stateBytes(value: NumberType, word: NumberType): number {
  return Math.ceil((2 * value.bytes) / word.bytes) * word.bytes;
}

interface State {
  readonly status: number;
  readonly value: number;
}

interface States {
  write(tile: number, status: number, value: number): void;
  read(tile: number): State;
}

const statesIn = /* @__PURE__ */ deviceFunction(
  { uses: STATUS },
  (t, { EMPTY }, words: DeviceArray<number>, type: NumberType): States => {
    const word = t.typeOf(words).element;
    const bits = [t.u8, t.u16, t.u32, t.u64].find(
      ({ bytes }) => bytes === type.bytes,
    ) as NumberType;
    const half = word.bits / 2;
    const piece = half === 16 ? t.u16 : t.u32;
    const pieces = t.range(Math.ceil(type.bits / half));
    return {
      write: (tile: number, status: number, value: number): void => {
        for (const index of pieces) {
          const low = word(piece(t.bitcast(value, bits) >>> (index * half)));
          t.atomic.store(words, tile * pieces.length + index, (word(status) << half) | low);
        }
      },
      read: (tile: number): State => {
        const found = pieces.map((index) => t.atomic.load(words, tile * pieces.length + index));
        const statuses = found.map((part) => t.u32(part >>> half));
        const joined = found
          .map((part, index) => bits(piece(part)) << (index * half))
          .reduce((all, part) => all | part);
        const status = statuses.reduce((agreed, next) => (agreed === next ? agreed : EMPTY));
        return { status, value: t.bitcast(joined, type) };
      },
    };
  },
);

export interface LookBackOptions extends OperatorOptions<number> {
  /** How many tiles each lane looks at in one step. */
  readonly reach: number;
}

/** One subgroup combines the tiles before `tile`, a window at a time. */
const combineEarlier = /* @__PURE__ */ deviceFunction(
  { uses: { ...STATUS, operatorFor, subgroupReduce } },
  (t, uses, states: States, tile: number, sample: number, options: LookBackOptions): number => {
    const { EMPTY, PREFIX } = uses;
    const { reach } = options;
    const { combine, identity } = uses.operatorFor(sample, options);
    const window = t.subgroupSize * reach;

    // Tiles before the first count as a finished prefix.
    const poll = (end: number): State => {
      const seen = t.range(reach).map((step): State => {
        const ahead = end + t.laneId * reach + step;
        const { status, value } = states.read(t.max(ahead, window) - window);
        const exists = ahead >= window;
        return { status: exists ? status : PREFIX, value: exists ? value : identity };
      });
      return seen.reduceRight((later, earlier): State => {
        const open = later.status !== EMPTY && later.status !== PREFIX;
        return {
          status: open ? earlier.status : later.status,
          value: open ? combine(earlier.value, later.value) : later.value,
        };
      });
    };

    let [before, end] = [identity, tile];
    while (true) {
      const { status, value } = poll(end);
      const stops = status === EMPTY || status === PREFIX;
      const stopped = t.subgroup.any(stops);
      const nearest = stopped ? t.ballot.findMsb(t.subgroup.ballot(stops)) : 0;
      if (t.subgroup.any(t.laneId === nearest && status === EMPTY)) continue;
      before = combine(
        uses.subgroupReduce(t.laneId >= nearest ? value : identity, options),
        before,
      );
      if (stopped) return before;
      end -= window;
    }
  },
);

/** The whole workgroup calls it once, and gets the totals of all earlier tiles, combined. */
export const lookBack = /* @__PURE__ */ deviceFunction(
  { uses: { ...STATUS, operatorFor, statesIn, combineEarlier } },
  (t, uses, words: DeviceArray<number>, tile: number, total: number, options: LookBackOptions) => {
    const { combine } = uses.operatorFor(total, options);
    const states = uses.statesIn(words, t.typeOf(total));
    const shared = t.workgroupArray(t.typeOf(total), 1);
    if (t.subgroupId === 0) {
      if (t.laneId === 0) states.write(tile, uses.TOTAL, total);
      const before = uses.combineEarlier(states, tile, total, options);
      if (t.laneId === 0) {
        states.write(tile, uses.PREFIX, combine(before, total));
        shared[0] = before;
      }
    }
    t.barrier({ memory: "workgroup" });
    return shared[0]!;
  },
);
