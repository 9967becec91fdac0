/** Chooses the algorithm for a sort. */
import { longestRun, type SortJob } from "../common/sort-job.js";
import { chooseComparisonSort } from "../tuning/merge.js";
import { LEAST_CPU_RADIX_RUN } from "../tuning/radix.js";
import { hotsort } from "./hotsort.js";
import { mergepath } from "./mergepath.js";
import { radix } from "./radix/index.js";
import type { SortAlgorithmName } from "./sort-options.js";

function meanRun({ runs, extent }: SortJob): number {
  if (runs.kind === "whole") return extent.capacity;
  return runs.kind === "rows" ? runs.rowLength : extent.capacity / runs.segmentCount;
}

function choose(job: SortJob): Exclude<SortAlgorithmName, "auto"> {
  if (job.bits) return "radix";
  if (job.call.profile.family === "cpu" && !job.before) {
    if (job.runs.kind === "whole" || meanRun(job) >= LEAST_CPU_RADIX_RUN) return "radix";
  }
  return chooseComparisonSort(job) ?? "radix";
}

export async function queueSort(
  job: SortJob,
  algorithm: SortAlgorithmName = "auto",
): Promise<void> {
  if (job.extent.capacity === 0 || longestRun(job) === 0) return;
  if (job.runs.kind === "segments" && job.runs.segmentCount === 0) return;
  await { hotsort, mergepath, radix }[algorithm === "auto" ? choose(job) : algorithm](job);
}
