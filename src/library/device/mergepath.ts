/** A stable merge sort: tiles are sorted in workgroup memory, and then merged in pairs. */
import type { DeviceBuffer } from "../../devices/buffer.js";
import { u32 } from "../../kernel/language/index.js";
import { longestRun, type SortJob } from "../common/sort-job.js";
import { type NumberType, typeNamed } from "../common/types.js";
import { type MergeShape, mergeShapeFor } from "../tuning/merge.js";
import { passKernel, type SortVariant, tileSortKernel } from "./mergepath/kernels.js";
import { WINDOW_THREADS, windowKernel } from "./mergepath/segments.js";

interface Pair {
  readonly keys: DeviceBuffer;
  readonly values: DeviceBuffer | undefined;
}

function typesOf({ keys, values }: SortJob): NumberType[] {
  if (values === undefined) return [typeNamed(keys.type)];
  return [typeNamed(keys.type), values === "indices" ? u32 : typeNamed(values.type)];
}

export async function mergepath(job: SortJob, given?: MergeShape): Promise<void> {
  const { call, extent, runs, descending, before } = job;
  const types = typesOf(job);
  const isSegmented = runs.kind === "segments";
  const shape = given ?? mergeShapeFor(call, types, isSegmented ? 2 : 1);
  const tile = shape.threads * shape.each;
  const longest = longestRun(job);
  const isShort = runs.kind === "rows" && runs.rowCount > 1 && 2 * longest <= tile;
  const rowLayout = isShort ? "short" : "long";
  const variant: SortVariant = {
    ...shape,
    types,
    descending,
    before,
    layout: isSegmented ? "segments" : rowLayout,
    counted: extent.count !== undefined,
    indexed: job.values === "indices",
  };
  let passes = 0;
  while (tile * 2 ** passes < longest) passes++;

  const room = (name: string, type: NumberType, length = extent.capacity): DeviceBuffer => {
    return call.scratch(name, length * type.bytes);
  };
  const out: Pair = { keys: job.outKeys ?? room("spare keys", types[0]!), values: job.outValues };
  const oddLength = passes > 0 ? extent.capacity : 0;
  const odd: Pair = {
    keys: room("keys", types[0]!, oddLength),
    values: types[1] && room("values", types[1], oddLength),
  };
  /** Where the keys are when so many passes are left. */
  const holder = (left: number): Pair => (left % 2 === 0 ? out : odd);

  const tilesPerRun = Math.ceil(longest / tile);
  const input = { keys: job.keys, values: typeof job.values === "object" ? job.values : undefined };
  let shared: object;
  let passGroups: number;
  if (runs.kind === "segments") {
    const { offsets, segmentCount } = runs;
    const windowCount = Math.ceil(extent.capacity / tile);
    const windows = room("windows", u32, windowCount + 1);
    const finding = { offsets, windows, ...extent, segmentCount, windowCount, tile };
    const sorter = tileSortKernel({ ...variant, threads: 2 * shape.threads });
    await call.run(windowKernel(undefined), finding, Math.ceil((windowCount + 1) / WINDOW_THREADS));
    shared = { ...extent, offsets, windows, runCount: windowCount, tilesPerRun, pass: 0 };
    const outputs = { ...asOutput(out), oddKeys: odd.keys, oddValues: odd.values };
    await call.run(sorter, { ...shared, ...input, ...outputs }, windowCount);
    passGroups = 2 * windowCount;
  } else {
    const runCount = runs.kind === "rows" ? runs.rowCount : 1;
    shared = { ...extent, capacity: longest, runCount, tilesPerRun, pass: 0 };
    passGroups = runCount * tilesPerRun;
    const groups = isShort ? Math.ceil(runCount / Math.floor(tile / longest)) : passGroups;
    const args = { ...shared, ...input, ...asOutput(holder(passes)) };
    await call.run(tileSortKernel(variant), args, groups);
  }
  if (passes === 0) return;
  const merger = passKernel({ ...variant, indexed: false });
  for (let left = passes; left > 0; left--) {
    const pass = isSegmented ? left : passes - left;
    const args = { ...shared, ...holder(left), ...asOutput(holder(left - 1)), pass };
    await call.run(merger, args, passGroups);
  }
}

function asOutput({ keys, values }: Pair): object {
  return { outKeys: keys, outValues: values };
}
