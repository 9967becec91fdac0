/** Shapes for `hotsort`, `mergepath` and `merge`, and when `sort` should choose them. */
import type { Call } from "../common/call.js";
import type { Family } from "../common/profile.js";
import { longestRun, type SortJob } from "../common/sort-job.js";
import { type NumberType, typeNamed } from "../common/types.js";
import { needsPositions } from "../device/hotsort/items.js";

/** All three are powers of two, and a workgroup has at least two subgroups. */
export interface SlabShape {
  readonly threads: number;
  /** The items that each invocation holds. */
  readonly registers: number;
  readonly subgroupSize: number;
}

export interface MergeShape {
  readonly threads: number;
  /** The keys that each invocation merges. An odd number avoids bank conflicts. */
  readonly each: number;
  readonly subgroupSize: number;
  /** The lanes that search for each end of a tile. At 1, no subgroup operation is used. */
  readonly probes: number;
}

interface SlabRow {
  readonly threads: number;
  /** For items of one word, and for wider ones. */
  readonly registers: readonly [number, number];
}

/**
 * On an H100, in µs by threads × registers:
 *   2^24 u32 in rows of 256 and of 2,048: 256×16 76, 135; 256×8 88, 153; 512×16 83, 138; 256×4 115, 260.
 *   2^10 u64: 256×8 8.2; 256×16 12.2; 512×8 12.6.
 * The other rows are not measured. `software` has short code, since compiling takes longer than running.
 */
const SLABS: Record<Family, SlabRow> = {
  nvidia: { threads: 256, registers: [16, 8] },
  gpu: { threads: 256, registers: [8, 8] },
  software: { threads: 64, registers: [4, 4] },
  cpu: { threads: 32, registers: [8, 8] },
};

/**
 * Short rows take fewer registers, so that the lanes of a row still load whole sectors. 2^24 u32 in
 * rows of 32 take 61 µs with 4 registers, 78 with 8 and 145 with 16.
 */
const SHORT_ROWS = { upTo: 64, registers: 4 };

/**
 * On an H100, u32 pairs at 2^20 and 2^24, in µs by threads × each:
 *   256×17 90, 1518; 256×15 106, 1567; 256×11 92, 1572; 128×17 93, 1525; 512×9 93, 1618.
 *   256×15 by probes: 4 109, 1608; 8 106, 1567; 16 105, 1547; 32 103, 1533.
 * The other rows are not measured.
 */
const MERGES: Record<Family, Omit<MergeShape, "subgroupSize">> = {
  nvidia: { threads: 256, each: 17, probes: 32 },
  gpu: { threads: 128, each: 11, probes: 16 },
  software: { threads: 32, each: 5, probes: 4 },
  cpu: { threads: 16, each: 15, probes: 1 },
};

/** By the bytes in a key, the longest array that `mergepath` sorts faster than the radix sort. */
const MERGES_UP_TO: Readonly<Record<number, number>> = {
  1: 2 ** 13,
  2: 2 ** 16,
  4: 2 ** 19,
  8: 2 ** 21,
};

function cellBytes(type: NumberType): number {
  return Math.max(4, type.bytes);
}

export function slabShapeFor(job: SortJob): SlabShape {
  const { profile, device } = job.call;
  const { subgroupSize } = profile;
  const row = SLABS[profile.family];
  const isShort = job.runs.kind !== "whole" && longestRun(job) <= SHORT_ROWS.upTo;
  const threads = Math.max(row.threads, 2 * subgroupSize);
  const bytes = cellBytes(typeNamed(job.keys.type)) + (needsPositions(job) ? 4 : 0);
  let registers = isShort ? SHORT_ROWS.registers : row.registers[bytes > 4 ? 1 : 0];
  while (threads * registers * bytes > device.info.limits.workgroupBytes) registers /= 2;
  return { threads, registers, subgroupSize };
}

/** A workgroup of `tiles` times as many threads must fit the device too. */
export function mergeShapeFor(call: Call, types: readonly NumberType[], tiles = 1): MergeShape {
  const { family, subgroupSize } = call.profile;
  const { workgroupBytes, workgroupInvocations } = call.device.info.limits;
  const row = MERGES[family];
  const bytes = types.reduce((sum, type) => sum + cellBytes(type), 0);
  const widest = Math.min(row.threads, workgroupInvocations);
  // Each invocation may also need a word for the borders of its run.
  const most = Math.floor((workgroupBytes / widest - 8) / bytes);
  const each = Math.min(row.each, most % 2 === 0 ? most - 1 : most);
  const threads = widest / tiles;
  const probes = threads >= 2 * subgroupSize ? Math.min(row.probes, subgroupSize) : 1;
  return { threads, each, subgroupSize, probes };
}

/** What `auto` uses for a job. Undefined stands for the radix sort. */
export function chooseComparisonSort(job: SortJob): "hotsort" | "mergepath" | undefined {
  if (job.before || job.runs.kind === "segments") return "mergepath";
  const { threads, registers } = slabShapeFor(job);
  const longest = longestRun(job);
  // Past one block the two take about as long on the device, and `mergepath` has half the launches.
  if (longest <= threads * registers) return "hotsort";
  const isSmall = longest <= MERGES_UP_TO[typeNamed(job.keys.type).bytes]!;
  return job.runs.kind === "rows" || isSmall ? "mergepath" : undefined;
}
