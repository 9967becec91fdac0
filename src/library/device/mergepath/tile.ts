/** How merge kernels move keys and values: as unsigned words, so that every bit survives. */
import {
  type DeviceArray,
  deviceFunction,
  type ReadonlyDeviceArray,
} from "../../../kernel/language/index.js";
import { keyCodec } from "../../common/keys.js";
import type { Before } from "../../common/sort-job.js";
import type { NumberType } from "../../common/types.js";
import { probeMergePath } from "../../subgroup/merge.js";
import { mergePath, mergeSerially, type SortedList } from "../../thread/merge.js";
import type { Item } from "../../thread/network.js";
import type { Order } from "../../thread/order.js";
import type { MergeShape } from "../../tuning/merge.js";
import { storeItems } from "../../workgroup/sort.js";

export interface MergeVariant extends MergeShape {
  /** The type of the keys and then, if there are values, theirs. */
  readonly types: readonly NumberType[];
  readonly descending: boolean;
  readonly before: Before | undefined;
}

/** The buffers of keys and values. */
export interface Columns {
  readonly keys: ReadonlyDeviceArray<number>;
  readonly load: (at: number) => Item;
  readonly store: (at: number, item: Item) => void;
}

/** Narrow words are widened in registers and workgroup memory. */
export const columnsOf = /* @__PURE__ */ deviceFunction(
  { uses: { keyCodec } },
  (t, uses, buffers: readonly ReadonlyDeviceArray<number>[], { types }: MergeVariant): Columns => {
    const parts = types.map((type, index) => {
      const { word, sortType } = uses.keyCodec({ type, descending: false });
      return { word, wide: sortType, words: t.view(buffers[index]!, word) };
    });
    return {
      keys: parts[0]!.words,
      load: (at) => parts.map(({ wide, words }) => wide(words[at]!)),
      store: (at, item) => {
        for (const index of t.range(parts.length)) {
          parts[index]!.words[at] = parts[index]!.word(item[index]!);
        }
      },
    };
  },
);

export const wordOrder = /* @__PURE__ */ deviceFunction(
  { uses: { keyCodec } },
  (t, { keyCodec }, { types, descending, before }: MergeVariant): Order => {
    const type = types[0]!;
    const { word, encode } = keyCodec({ type, descending: false });
    const ascending = (a: number, b: number): boolean => {
      if (!before) return encode(a) < encode(b);
      return before(t.bitcast(word(a), type) as never, t.bitcast(word(b), type) as never);
    };
    return descending ? (a, b) => ascending(b, a) : ascending;
  },
);

export const tileCells = /* @__PURE__ */ deviceFunction(
  (t, { types, each }: MergeVariant): DeviceArray<number>[] => {
    return types.map(({ bits }) => {
      return t.workgroupArray((bits === 64 ? t.u64 : t.u32) as NumberType, t.localCount * each);
    });
  },
);

/** Fills all cells with coalesced loads; those from `count` on, which is not 0, repeat the last. */
export const loadTile = /* @__PURE__ */ deviceFunction(
  (t, cells: readonly DeviceArray<number>[], count: number, load: (at: number) => Item): void => {
    const places = t.range(0, cells[0]!.length, t.localCount).map((row) => t.localIndex + row);
    const items = places.map((at) => load(t.min(at, count - 1)));
    for (const index of t.range(items.length)) {
      for (const part of t.range(items[index]!.length)) {
        cells[part]![places[index]!] = items[index]![part]!;
      }
    }
    t.barrier({ memory: "workgroup" });
  },
);

/** Stores the first `count` of the workgroup's items, each invocation's in turn, coalesced. */
export const storeTile = /* @__PURE__ */ deviceFunction(
  { uses: { storeItems } },
  (
    t,
    { storeItems },
    cells: readonly DeviceArray<number>[],
    items: readonly Item[],
    count: number,
    store: Columns["store"],
  ): void => {
    t.barrier({ memory: "workgroup" });
    storeItems(cells, t.localIndex * items.length, items);
    t.barrier({ memory: "workgroup" });
    for (const row of t.range(0, cells[0]!.length, t.localCount)) {
      const at = t.localIndex + row;
      const item = cells.map((part) => part[at]!);
      if (at < count) store(at, item);
    }
  },
);

export interface TileMerge {
  readonly a: SortedList;
  readonly b: SortedList;
  /** Where the tile starts in the merge of the two lists: before their end. */
  readonly diagonal: number;
  readonly load: (fromA: boolean, at: number) => Item;
  /** `at` counts from the start of the tile. */
  readonly store: Columns["store"];
}

/** How many of `a`'s keys come before each of two diagonals. Two subgroups search at once. */
const partitionTile = /* @__PURE__ */ deviceFunction(
  { uses: { mergePath, probeMergePath } },
  (t, uses, { a, b, diagonal }: TileMerge, count: number, before: Order, probes: number) => {
    const found = t.workgroupArray(t.u32, 2);
    if (probes > 1) {
      if (t.subgroupId < 2) {
        const own = diagonal + t.subgroupId * count;
        const taken = uses.probeMergePath(a, b, own, { before, probes });
        if (t.laneId === 0) found[t.subgroupId] = taken;
      }
    } else if (t.localIndex < 2) {
      found[t.localIndex] = uses.mergePath(a, b, diagonal + t.localIndex * count, { before });
    }
    t.barrier({ memory: "workgroup" });
    // Lists that are not in order must not lead out of range.
    return [found[0]!, t.clamp(found[1]!, found[0]!, found[0]! + count)] as const;
  },
);

/** One tile of a merge: the workgroup finds its share of the lists, and each invocation its own. */
export const mergeTile = /* @__PURE__ */ deviceFunction(
  { uses: { loadTile, mergePath, mergeSerially, partitionTile, storeTile, tileCells, wordOrder } },
  (t, uses, merge: TileMerge, variant: MergeVariant): void => {
    const { a, b, diagonal } = merge;
    const { each, probes } = variant;
    const before = uses.wordOrder(variant);
    const count = t.min(a.end - a.start + (b.end - b.start) - diagonal, t.localCount * each);
    const [skipped, reached] = uses.partitionTile(merge, count, before, probes);
    const aCount = reached - skipped;
    const [aBase, bBase] = [a.start + skipped, b.start + diagonal - skipped - aCount];

    const cells = uses.tileCells(variant);
    uses.loadTile(cells, count, (at) => {
      return merge.load(at < aCount, t.select(at < aCount, aBase, bBase) + at);
    });
    const keys = cells[0]!;
    const first = t.min(t.localIndex * each, count);
    const [left, right] = [
      { keys, start: 0, end: aCount },
      { keys, start: aCount, end: count },
    ];
    const aStart = uses.mergePath(left, right, first, { before });
    const ranges = { aStart, aEnd: aCount, bStart: aCount + first - aStart, bEnd: count };
    const inside = (index: number): number => t.min(index, keys.length - 1);
    const merged = uses.mergeSerially((index) => keys[inside(index)]!, ranges, each, before);
    const items = merged.sources.map((source, index) => {
      return [merged.keys[index]!, ...cells.slice(1).map((part) => part[inside(source)]!)];
    });
    uses.storeTile(cells, items, count, merge.store);
  },
);
