/** Shapes for `hotsort`, `mergepath` and `merge`, and when `sort` should choose them. */
import type { Call } from "../common/call.js";
import type { Family } from "../common/profile.js";
import { longestRun, type SortJob } from "../common/sort-job.js";
import { type NumberType, typeNamed } from "../common/types.js";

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
  readonly registers: number;
}

const SLABS: Record<Family, SlabRow> = {
  nvidia: { threads: 256, registers: 16 },
  gpu: { threads: 256, registers: 8 },
  software: { threads: 64, registers: 4 },
  cpu: { threads: 32, registers: 8 },
};

/** Short rows take fewer registers, so that a row's lanes still load whole sectors. */
const SHORT_ROWS = { upTo: 64, registers: 4 };

const MERGES: Record<Family, Omit<MergeShape, "subgroupSize">> = {
  nvidia: { threads: 256, each: 15, probes: 16 },
  gpu: { threads: 128, each: 11, probes: 16 },
  software: { threads: 32, each: 5, probes: 4 },
  cpu: { threads: 16, each: 15, probes: 1 },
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
  let registers = isShort ? SHORT_ROWS.registers : row.registers;
  // Long runs of f32 need positions even without values.
  const hasPositions = job.values !== undefined || longestRun(job) >= 2 ** 23;
  const bytes = cellBytes(typeNamed(job.keys.type)) + (hasPositions ? 4 : 0);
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
  if (job.before) return "mergepath";
  const { threads, registers } = slabShapeFor(job);
  const longest = longestRun(job);
  if (job.runs.kind === "segments") return "mergepath";
  if (longest <= threads * registers) return "hotsort";
  return job.runs.kind === "rows" || longest <= 2 ** 18 ? "mergepath" : undefined;
}
