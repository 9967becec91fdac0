/** The shapes of the radix sort's kernels. */
import type { Call } from "../common/call.js";
import type { Profile } from "../common/profile.js";
import type { Matching } from "../device/radix/rank.js";

export interface RadixTuning {
  /** A tile is `threads * items` keys. A `threads` of 1 asks for the serial kernel. */
  readonly threads: number;
  readonly items: number;
  readonly matching: Matching;
  /** How many earlier tiles a look-back reads at once. */
  readonly window: number;
  readonly mostChunks: number;
  readonly count: { readonly threads: number; readonly items: number };
  readonly histogram: { readonly threads: number; readonly cells: number; readonly groups: number };
}

/** It fits the 16 KB of workgroup memory that every device has. */
const PORTABLE: RadixTuning = {
  threads: 128,
  items: 11,
  matching: "masks",
  window: 1,
  mostChunks: 4096,
  count: { threads: 256, items: 8 },
  histogram: { threads: 256, cells: 2048, groups: 512 },
};

const SOFTWARE: RadixTuning = {
  ...PORTABLE,
  threads: 64,
  items: 8,
  window: 2,
  mostChunks: 64,
  count: { threads: 64, items: 2 },
  histogram: { threads: 64, cells: 2048, groups: 8 },
};

const CPU: RadixTuning = {
  ...PORTABLE,
  threads: 1,
  items: 2 ** 15,
  mostChunks: 64,
  count: { threads: 1, items: 4 },
};

const NVIDIA: RadixTuning = {
  threads: 384,
  items: 20,
  matching: "ballots",
  window: 4,
  mostChunks: 4096,
  count: { threads: 256, items: 16 },
  histogram: { threads: 512, cells: 8192, groups: 528 },
};

export function radixTuning(
  { profile, device }: Call,
  keyBytes: number,
  valueBytes: number,
): RadixTuning {
  const { family, subgroupSize } = profile;
  if (family === "cpu") return CPU;
  if (family === "nvidia" && subgroupSize === 32 && device.info.limits.workgroupBytes >= 49_152) {
    return keyBytes + valueBytes > 4 ? NVIDIA : NVIDIA;
  }
  const row = family === "software" ? SOFTWARE : PORTABLE;
  const threads = Math.max(row.threads, subgroupSize);
  return { ...row, threads, matching: subgroupSize >= 32 ? "ballots" : "masks" };
}

/** For the kernels that work on counts and thresholds. */
export function smallWorkgroup({ family, subgroupSize }: Profile): {
  threads: number;
  subgroupSize: number;
} {
  const threads = family === "cpu" || family === "software" ? 32 : 256;
  return { threads: Math.max(threads, subgroupSize), subgroupSize };
}

/** A selection keeps 2 KB of counts for each row, so `topK` sorts shorter rows instead. */
export const LEAST_ROW_TO_SELECT = 4096;
