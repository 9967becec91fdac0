/** Chooses the algorithm for a sort. */
import { longestRun, type SortJob } from "../common/sort-job.js";
import { radix } from "./radix/index.js";
import type { SortAlgorithmName } from "./sort-options.js";

export async function queueSort(
  job: SortJob,
  algorithm: SortAlgorithmName = "auto",
): Promise<void> {
  if (job.extent.capacity === 0 || longestRun(job) === 0) return;
  if (job.runs.kind === "segments" && job.runs.segmentCount === 0) return;
  if (job.before || (algorithm !== "auto" && algorithm !== "radix")) {
    throw job.call.error("only the radix sort is available");
  }
  await radix(job);
}
