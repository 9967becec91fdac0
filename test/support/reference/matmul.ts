/** Launches llama.cpp's tiled matmul, as the README beside it describes, and checks its product. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Float16Array, f16round } from "@petamoriken/float16";
import { sharedRoot } from "../../../scripts/tools.js";
import { type Device, type Kernel, load } from "../../../src/index.js";

export const MATMUL_LOG = join(sharedRoot, "kernels", "matmul.mvk.log");

/** Spec constants 0 to 9: threads, BM, BN, BK, WM, WN, WMITER, TM, TN, WARP. */
export const TILE_SETS = {
  small: [32, 32, 32, 16, 32, 32, 2, 2, 2, 32],
  medium: [128, 64, 64, 16, 32, 32, 2, 4, 2, 32],
  large: [128, 128, 128, 16, 64, 64, 2, 4, 4, 32],
} as const;
export type TileSet = keyof typeof TILE_SETS;

export function specOf(tiles: TileSet): Record<string, number> {
  return Object.fromEntries(TILE_SETS[tiles].entries());
}

export function loadMatmul(tiles: TileSet): Kernel {
  return load(readFileSync(MATMUL_LOG), { name: "matmul.mvk.log", spec: specOf(tiles) });
}

export interface Shape {
  readonly m: number;
  readonly n: number;
  readonly k: number;
  readonly splits?: number;
  /** The inner and outer batch counts of each operand. */
  readonly batchA?: readonly [number, number];
  readonly batchB?: readonly [number, number];
}

function seededValues(length: number, seed: number): Float32Array {
  let state = seed;
  return new Float32Array(length).map(() => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 31 - 1;
  });
}

export class MatmulProblem {
  readonly a: Uint16Array;
  readonly b: Float32Array;
  readonly outputLength: number;
  readonly push: number[];
  readonly groups: [number, number, number];
  private readonly valuesOfA: Float32Array;
  private readonly batches: number;

  constructor(
    tiles: TileSet,
    private readonly shape: Shape,
  ) {
    const { m, n, k, splits = 1, batchA = [1, 1], batchB = [1, 1] } = shape;
    const [, tileM, tileN, tileK] = TILE_SETS[tiles];
    this.batches = batchB[0] * batchB[1];
    // The kernel reads whole tiles of rows, so each operand has a tile to spare.
    this.valuesOfA = seededValues((batchA[0] * batchA[1] * m + tileM) * k, 1).map(f16round);
    this.a = new Uint16Array(new Float16Array(this.valuesOfA).buffer);
    this.b = seededValues((this.batches * n + tileN) * k, 2);
    this.outputLength = splits * this.batches * m * n;
    const slice = Math.ceil(k / splits / tileK) * tileK;
    const batching = [batchA[0], batchB[0], batchB[0] / batchA[0], batchB[1] / batchA[1]];
    this.push = [m, n, k, k, k, m, slice, ...batching, m * k, n * k, m * n];
    this.groups = [Math.ceil(m / tileM) * splits, Math.ceil(n / tileN), this.batches];
  }

  /** The arguments for `device.run`. The output starts as NaN, so that no cell can be skipped. */
  upload(device: Device) {
    return {
      "0.0": device.buffer(this.a, { type: "f16" }),
      "0.1": device.buffer(this.b),
      "0.2": device.buffer(new Float32Array(this.outputLength).fill(Number.NaN)),
      push: this.push,
    };
  }

  async run(device: Device, kernel: Kernel): Promise<Float32Array> {
    const args = this.upload(device);
    await device.run(kernel, args, { groups: this.groups });
    return args["0.2"].read();
  }

  /** The largest distance from a float64 product, over every `step`th cell. NaN if one is unset. */
  worstError(output: Float32Array, step = 1): number {
    const { m, n, k, splits = 1 } = this.shape;
    const [innerA, innerB, innerRatio, outerRatio] = this.push.slice(7) as number[];
    let worst = output.some(Number.isNaN) ? Number.NaN : 0;
    for (let cell = 0; cell < this.batches * m * n; cell += step) {
      const batch = Math.floor(cell / (m * n));
      const outer = Math.floor(Math.floor(batch / innerB!) / outerRatio!);
      const batchOfA = outer * innerA! + Math.floor((batch % innerB!) / innerRatio!);
      const [startA, startB] = [(batchOfA * m + (cell % m)) * k, Math.floor(cell / m) * k];
      let error = 0;
      for (let at = 0; at < k; at++) {
        error += this.valuesOfA[startA + at]! * f16round(this.b[startB + at]!);
      }
      for (let slice = 0; slice < splits; slice++) {
        error -= output[slice * this.batches * m * n + cell]!;
      }
      worst = Math.max(worst, Math.abs(error));
    }
    return worst;
  }
}
