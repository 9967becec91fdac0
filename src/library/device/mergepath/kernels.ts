/** The kernels of the merge sort: one sorts tiles, and one merges pairs of sorted lists. */
import {
  type DeviceArray,
  deviceFunction,
  kernel,
  type ReadonlyDeviceArray,
  read,
  readWrite,
  u32,
} from "../../../kernel/language/index.js";
import { extentArgs, groupIndex, lengthOf } from "../../common/extent.js";
import { cached } from "../../common/kernel-cache.js";
import { type Span, sortTile } from "../../workgroup/sort.js";
import { mergeTile } from "./merge-tile.js";
import { findSegment, nextCut, passesFor, segmentSpan } from "./segments.js";
import {
  columnsOf,
  type MergeVariant,
  shareStripes,
  stripes,
  tileCells,
  toStripes,
  wordOrder,
} from "./tile.js";

export interface SortVariant extends MergeVariant {
  /** "long" is rows, or a whole array, with tiles of their own. "short" rows share a tile. */
  readonly layout: "long" | "short" | "segments";
  readonly counted: boolean;
  /** Whether the values start as positions. */
  readonly indexed: boolean;
}

type Input = ReadonlyDeviceArray<number>;

/** The arguments of both kernels. */
interface Args {
  readonly keys: Input;
  readonly values: Input;
  readonly outKeys: DeviceArray<number>;
  readonly outValues: DeviceArray<number>;
  /** Where the tile sort puts a segment that needs an odd number of passes. */
  readonly oddKeys: DeviceArray<number>;
  readonly oddValues: DeviceArray<number>;
  /** The length of each row or, for segments, of all together. */
  readonly capacity: number;
  readonly count: Input;
  readonly offsets: Input;
  readonly windows: Input;
  /** The number of rows or of windows. */
  readonly runCount: number;
  readonly tilesPerRun: number;
  /** For rows, the passes before this one. For segments, those from this one on. */
  readonly pass: number;
}

/** A tile's length of keys, from `offset` on in a run. There is none if `offset` is past its end. */
interface Place {
  readonly run: Span;
  readonly offset: number;
}

const placeInRow = /* @__PURE__ */ deviceFunction(
  { uses: { groupIndex, lengthOf } },
  (t, { groupIndex, lengthOf }, args: Args, { counted, each }: SortVariant): Place => {
    const row = t.idiv(groupIndex(), args.tilesPerRun);
    const start = row * args.capacity;
    const length = row < args.runCount ? lengthOf(args, counted) : 0;
    const offset = (groupIndex() % args.tilesPerRun) * t.localCount * each;
    return { run: { start, end: start + length }, offset };
  },
);

/** Each window has two workgroups: for the segment at its start, and for one that starts later. */
const placeInSegment = /* @__PURE__ */ deviceFunction(
  { uses: { groupIndex, nextCut, segmentSpan } },
  (t, uses, args: Args, { each }: SortVariant): Place => {
    const tile = t.localCount * each;
    const [window, isLater] = [uses.groupIndex() >>> 1, uses.groupIndex() & 1];
    const segmentAt = (index: number): number => args.windows[t.min(index, args.runCount)]!;
    const run = uses.segmentSpan(args, segmentAt(window + isLater));
    const cut = uses.nextCut(run, window * tile, tile);
    const isRepeat = isLater === 1 && segmentAt(window) === segmentAt(window + 1);
    const isOwn = window < args.runCount && !isRepeat && cut < (window + 1) * tile;
    return { run, offset: (isOwn ? cut : run.end) - run.start };
  },
);

/** The keys that one workgroup sorts. */
interface Stretch {
  readonly start: number;
  readonly count: number;
  /** For each of this invocation's keys, the position in its row or segment. */
  readonly positions: () => number[];
  readonly runs: () => Span[] | undefined;
  readonly isOdd?: (at: number) => boolean;
}

const longStretch = /* @__PURE__ */ deviceFunction(
  { uses: { placeInRow } },
  (t, { placeInRow }, args: Args, variant: SortVariant): Stretch => {
    const { each } = variant;
    const { run, offset } = placeInRow(args, variant);
    const start = run.start + offset;
    return {
      start,
      count: t.min(t.max(run.end, start) - start, t.localCount * each),
      positions: () => t.range(each).map((index) => offset + t.localIndex * each + index),
      runs: () => undefined,
    };
  },
);

const shortStretch = /* @__PURE__ */ deviceFunction(
  { uses: { groupIndex } },
  (t, { groupIndex }, { capacity, runCount }: Args, { each }: SortVariant): Stretch => {
    const rowsPerTile = t.idiv(t.localCount * each, capacity);
    const firstRow = t.min(groupIndex() * rowsPerTile, runCount);
    const count = t.min(runCount - firstRow, rowsPerTile) * capacity;
    const first = t.localIndex * each;
    const positions = [first % capacity];
    for (const _ of t.range(1, each)) {
      positions.push(positions.at(-1)! + 1 === capacity ? 0 : positions.at(-1)! + 1);
    }
    const runs = positions.map((position, index) => {
      const start = first + index - position;
      return { start, end: t.min(start + capacity, count) };
    });
    return { start: firstRow * capacity, count, positions: () => positions, runs: () => runs };
  },
);

/** This workgroup holds two of the merge's tiles. */
const segmentStretch = /* @__PURE__ */ deviceFunction(
  { uses: { findSegment, groupIndex, nextCut, passesFor, segmentSpan } },
  (t, uses, args: Args, { each }: SortVariant): Stretch => {
    const tile = (t.localCount * each) / 2;
    const window = t.min(uses.groupIndex(), args.runCount - 1);
    const [first, last] = [args.windows[window]!, args.windows[window + 1]!];
    const [head, tail] = [uses.segmentSpan(args, first), uses.segmentSpan(args, last)];
    const start = uses.nextCut(head, window * tile, tile);
    const end = t.clamp(uses.nextCut(tail, (window + 1) * tile, tile), start, start + 2 * tile);
    const count = window === uses.groupIndex() ? end - start : 0;

    let [index, segment] = [first, head];
    const own = t.range(each).map((step) => {
      const at = start + t.localIndex * each + step;
      if (at >= segment.end && at < end && index < last) {
        index++;
        // Past its first key, an invocation searches only if it meets an empty segment.
        if (args.offsets[index + 1]! <= at) index = uses.findSegment(args, at, index, last);
        segment = uses.segmentSpan(args, index);
      }
      const [from, to] = [segment.start, segment.end].map(
        (edge) => t.clamp(edge, start, end) - start,
      );
      return { position: at - segment.start, run: { start: from!, end: to! } };
    });
    const [isHeadOdd, isTailOdd] = [head, tail].map((run) => uses.passesFor(run, tile) % 2 === 1);
    return {
      start,
      count,
      positions: () => own.map(({ position }) => position),
      runs: () => own.map(({ run }) => run),
      isOdd: (at) => (at < head.end && isHeadOdd!) || (at >= tail.start && isTailOdd!),
    };
  },
);

function optionsFor<Uses extends object>(name: string, variant: SortVariant, own: Uses) {
  const [keyType, valueType = u32] = variant.types;
  const args = {
    keys: read(keyType!),
    values: read(valueType),
    outKeys: readWrite(keyType!),
    outValues: readWrite(valueType),
    oddKeys: readWrite(keyType!),
    oddValues: readWrite(valueType),
    ...extentArgs(),
    offsets: read(u32),
    windows: read(u32),
    runCount: u32,
    tilesPerRun: u32,
    pass: u32,
  };
  const { threads, subgroupSize } = variant;
  const uses = { ...own, columnsOf, variant };
  return { name, workgroupSize: threads, subgroupSize, args, uses, unchecked: true };
}

export const tileSortKernel = /* @__PURE__ */ cached((variant: SortVariant) => {
  const stretchOf = { long: longStretch, short: shortStretch, segments: segmentStretch };
  const uses = { shareStripes, sortTile, stripes, tileCells, toStripes, wordOrder };
  const own = { ...uses, stretchOf: stretchOf[variant.layout] };
  return kernel(optionsFor("mergepath_tile_sort", variant, own), (t, args, uses) => {
    const { variant } = uses;
    const { each, indexed, types } = variant;
    const { start, count, positions, runs, isOdd } = uses.stretchOf(args, variant);
    if (count === 0) return;

    const cells = types.map((type) => uses.tileCells(type, each));
    const loaded = { ...variant, types: indexed ? types.slice(0, 1) : types };
    const input = uses.columnsOf([args.keys, args.values], loaded);
    const places = uses.stripes(each);
    uses.shareStripes(
      cells,
      places.map((at) => input.load(start + t.min(at, count - 1))),
    );
    const numbers = positions();
    const items = t.range(each).map((index) => {
      const item = loaded.types.map((_, part) => cells[part]![t.localIndex * each + index]!);
      return indexed ? [...item, numbers[index]!] : item;
    });
    const before = uses.wordOrder(variant);
    const sorted = uses.sortTile(items, {
      cells,
      thread: t.localIndex,
      count,
      before,
      runs: runs(),
    });
    const striped = uses.toStripes(cells, sorted);
    // The output may be the input, whose last key several invocations have loaded.
    t.barrier({ memory: "storage" });
    for (const row of t.range(each)) {
      if (places[row]! >= count) continue;
      const [at, item] = [start + places[row]!, striped[row]!];
      const goesOdd = isOdd ? isOdd(at) : false;
      if (goesOdd) uses.columnsOf([args.oddKeys, args.oddValues], variant).store(at, item);
      if (!goesOdd) uses.columnsOf([args.outKeys, args.outValues], variant).store(at, item);
    }
  });
});

/** A segment that needs fewer passes than there are joins in late, so all end in one buffer. */
export const passKernel = /* @__PURE__ */ cached((variant: SortVariant) => {
  const placeOf = variant.layout === "segments" ? placeInSegment : placeInRow;
  const own = { mergeTile, passesFor, placeOf };
  return kernel(optionsFor("mergepath_pass", variant, own), (t, args, uses) => {
    const { variant } = uses;
    const tile = t.localCount * variant.each;
    const { run, offset } = uses.placeOf(args, variant);
    const length = run.end - run.start;
    if (offset >= length) return;
    let done = args.pass;
    if (variant.layout === "segments") {
      if (uses.passesFor(run, tile) < args.pass) return;
      done = uses.passesFor(run, tile) - args.pass;
    }
    const width = tile << done;
    const pairStart = (t.idiv(offset, tile) >>> (done + 1)) * 2 * width;
    const middle = pairStart + t.min(width, length - pairStart);
    const end = middle + t.min(width, length - middle);

    const input = uses.columnsOf([args.keys, args.values], variant);
    const output = uses.columnsOf([args.outKeys, args.outValues], variant);
    const { keys } = input;
    uses.mergeTile(
      {
        a: { keys, start: run.start + pairStart, end: run.start + middle },
        b: { keys, start: run.start + middle, end: run.start + end },
        diagonal: offset - pairStart,
        load: (_, at) => input.load(at),
        store: (at, item) => output.store(run.start + offset + at, item),
      },
      variant,
    );
  });
});
