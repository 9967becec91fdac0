/** A launch of each kernel in examples/, of a size that no workgroup or tile divides. */
import { histogram } from "../../examples/kernels/histogram.js";
import { mandelbrot } from "../../examples/kernels/mandelbrot.js";
import { matmul } from "../../examples/kernels/matmul.js";
import { nbody } from "../../examples/kernels/nbody.js";
import { reduce } from "../../examples/kernels/reduce.js";
import { saxpy } from "../../examples/kernels/saxpy.js";
import type { CheckLaunch, Kernel } from "../../src/index.js";
import { randomWords } from "../library/support.js";

export interface Recorded {
  readonly kernel: Kernel<never>;
  readonly args: Record<string, unknown>;
  readonly launch: CheckLaunch;
}

const floats = (length, seed = 1) =>
  Float32Array.from(randomWords(length, seed), (word) => word / 2 ** 32);
const [m, n, k] = [19, 21, 35];

export const EXAMPLES: Recorded[] = [
  {
    kernel: histogram,
    args: { words: randomWords(700), bins: new Uint32Array(256) },
    launch: { groups: 2 },
  },
  {
    kernel: mandelbrot,
    args: {
      width: n,
      height: m,
      corner: [-2, -1],
      step: 0.1,
      limit: 9,
      pixels: new Uint32Array(m * n),
    },
    launch: { threads: [n, m] },
  },
  {
    kernel: matmul,
    args: { m, n, k, a: floats(m * k), b: floats(k * n, 2), c: floats(m * n) },
    launch: { threads: [n, m] },
  },
  {
    kernel: nbody,
    args: { dt: 0.1, bodies: floats(280), velocities: floats(280, 2), moved: floats(280) },
    launch: { threads: 70 },
  },
  { kernel: reduce, args: { x: floats(700), totals: floats(2) }, launch: { groups: 2 } },
  { kernel: saxpy, args: { a: 2, x: floats(300), y: floats(300, 2) }, launch: { threads: 300 } },
];
