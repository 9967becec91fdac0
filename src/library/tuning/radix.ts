/** The shapes of the radix sort's kernels. */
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

export interface RadixLoad {
  readonly keyBytes: number;
  readonly valueBytes: number;
  readonly workgroupBytes: number;
}

export function radixTuning({ family, subgroupSize }: Profile, load: RadixLoad): RadixTuning {
  if (family === "cpu") return CPU;
  if (family === "nvidia" && subgroupSize === 32 && load.workgroupBytes >= 49_152) return NVIDIA;
  const row = family === "software" ? SOFTWARE : PORTABLE;
  const threads = Math.max(row.threads, subgroupSize);
  return { ...row, threads, matching: subgroupSize >= 32 ? "ballots" : "masks" };
}
