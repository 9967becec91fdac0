/** Tile shapes for `reduce`, `scan` and `compact`. */
import type { Family, Profile } from "../common/profile.js";
import type { TileShape } from "../workgroup/tile.js";

export type Algorithm = "totals" | "scan" | "compact";

export interface Tuning extends TileShape {
  /** In a look-back, how many tiles each lane looks at in one step. */
  readonly reach: number;
}

type Table = Record<Algorithm, Tuning>;

/** For elements of 4 bytes. */
export const TUNINGS: Record<Exclude<Family, "cpu">, Table> = {
  nvidia: {
    totals: { threads: 256, rows: 8, width: 4, reach: 1 },
    scan: { threads: 256, rows: 8, width: 4, reach: 1 },
    compact: { threads: 256, rows: 8, width: 4, reach: 1 },
  },
  // Not measured: within the least that WebGPU allows, and light on registers.
  gpu: {
    totals: { threads: 256, rows: 4, width: 4, reach: 1 },
    scan: { threads: 256, rows: 4, width: 4, reach: 1 },
    compact: { threads: 256, rows: 3, width: 4, reach: 1 },
  },
  // Short code, since compiling takes longer than running.
  software: {
    totals: { threads: 128, rows: 2, width: 2, reach: 2 },
    scan: { threads: 128, rows: 2, width: 2, reach: 2 },
    compact: { threads: 128, rows: 2, width: 2, reach: 2 },
  },
};

/** The elements that one `cpu` worker takes at a time. */
export const CPU_CHUNK = 2 ** 14;

/** Wider elements get as many bytes to a vector, and so to a tile. */
export function tuningFor(algorithm: Algorithm, { family }: Profile, bytes: number): Tuning {
  const row = TUNINGS[family === "cpu" ? "software" : family][algorithm];
  return bytes === 8 && row.width === 4 ? { ...row, width: 2 } : row;
}
