/** Sorts a tile by one digit in workgroup memory, so that its keys leave in runs of neighbours. */
import { deviceFunction } from "../../../kernel/language/index.js";
import { keyCodec } from "../../common/keys.js";
import type { NumberType } from "../../common/types.js";
import { DIGITS, digitOf, forOwnDigits } from "./digits.js";
import type { Cargo, PassArgs } from "./pass.js";
import { type Matching, tileRanker } from "./rank.js";

export interface TileShape extends Cargo {
  readonly threads: number;
  readonly subgroupSize: number;
  readonly items: number;
  readonly matching: Matching;
}

export interface Tile {
  readonly runStart: number;
  readonly start: number;
  /** Only the last tile of a run may be short. Its padding is counted with the highest digit. */
  readonly length: number;
  /** Hears the counts of the invocation's own digits, as early as they are known. */
  announce(counts: readonly number[]): void;
  /** Gives where the tile's first key with each of those digits goes. It is asked late. */
  locate(counts: readonly number[]): readonly number[];
}

/** Workgroup memory is used again only after the barriers of the next tile's ranking. */
export const scatterTile = /* @__PURE__ */ deviceFunction(
  { uses: { keyCodec, tileRanker, digitOf, forOwnDigits, DIGITS } },
  (t, uses, args: PassArgs, shape: TileShape, tile: Tile): void => {
    const codec = uses.keyCodec(shape.order);
    const ranker = uses.tileRanker(shape.matching);
    const items = t.range(shape.items);
    const staged = t.workgroupArray(t.u32, shape.items * t.localCount);
    const displacements = t.workgroupArray(t.u32, uses.DIGITS);
    const isFull = tile.length === staged.length;
    const digitOf = (key: number): number => uses.digitOf(codec.encode(key), args);

    const own = ranker.team * (shape.items * ranker.teamSize) + ranker.member;
    // The mask changes nothing, but shows that adding to the index cannot wrap.
    const first = (tile.start + own) & 0x7fffffff;
    const load = (from: PassArgs["keys"], type: NumberType, padding: number): number[] => {
      const at = (item: number): number => t.view(from, type)[first + item * ranker.teamSize]!;
      if (isFull) return items.map(at);
      return items.map((item) => (own + item * ranker.teamSize < tile.length ? at(item) : padding));
    };

    const keys = load(args.keys, codec.word, codec.decode(codec.last));
    const counts = ranker.count(keys.map(digitOf));
    tile.announce(counts);
    const starts = ranker.arrange(counts);
    const places = keys.map((key) => {
      const place = ranker.place(digitOf(key));
      staged[place] = t.u32(key);
      return place;
    });
    const targets = tile.locate(counts);
    uses.forOwnDigits((digit, place) => {
      displacements[digit] = targets[place]! - starts[place]!;
    });

    // Elements pass through one word at a time, so that a tile's size does not depend on theirs.
    const stage = (words: readonly number[]): void => {
      t.barrier({ memory: "workgroup" });
      for (const item of items) staged[places[item]!] = words[item]!;
    };
    const unstage = (): number[] => {
      t.barrier({ memory: "workgroup" });
      return items.map((item) => staged[t.localIndex + item * t.localCount]!);
    };
    const finishMoving = (elements: readonly number[], type: NumberType): number[] => {
      const lows = unstage();
      if (type.bits < 64) return lows.map((low) => type(low));
      stage(elements.map((element) => t.u32(element >>> 32)));
      return unstage().map((high, item) => (type(high) << 32) | type(lows[item]!));
    };

    const sorted = finishMoving(keys, codec.word);
    const destinations = sorted.map((key, item) => {
      return displacements[digitOf(key)]! + t.localIndex + item * t.localCount;
    });
    const store = (to: PassArgs["outKeys"], type: NumberType, elements: number[]): void => {
      const words = t.view(to, type);
      if (isFull) {
        for (const item of items) words[destinations[item]!] = elements[item]!;
        return;
      }
      for (const item of items) {
        const isReal = t.localIndex + item * t.localCount < tile.length;
        if (isReal) words[destinations[item]!] = elements[item]!;
      }
    };
    if (!shape.isIndexed || args.keepsKeys) store(args.outKeys, codec.word, sorted);
    if (!shape.value) return;

    const { word } = shape.value;
    const values =
      shape.isIndexed && args.makesIndices
        ? items.map((item) => first - tile.runStart + item * ranker.teamSize)
        : load(args.values, word, word(0));
    stage(values.map((value) => t.u32(value)));
    store(args.outValues, word, finishMoving(values, word));
  },
);
