import histogram from "../../examples/kernels/histogram.ts?raw";
import mandelbrot from "../../examples/kernels/mandelbrot.ts?raw";
import matmul from "../../examples/kernels/matmul.ts?raw";
import nbody from "../../examples/kernels/nbody.ts?raw";
import reduce from "../../examples/kernels/reduce.ts?raw";
import saxpy from "../../examples/kernels/saxpy.ts?raw";
import splitmix from "../../examples/port-glsl/splitmix.comp?raw";
import racy from "../../examples/prefix-sum/racy.wgsl?raw";
import relu from "../../examples/relu.tir?raw";
import ripples from "../../examples/ripples.cl?raw";
import scale from "../../examples/scale.spvasm?raw";
import { BLANK, type Sketch } from "../common/sketch.js";
import type { Display } from "./results.js";

export interface Example {
  readonly title: string;
  /** What to show as soon as it is chosen. */
  readonly shows: Display | "findings";
  readonly sketch: Sketch;
}

function example(title: string, shows: Example["shows"], sketch: Partial<Sketch>): Example {
  const source = sketch.source!.replaceAll("\r\n", "\n");
  return { title, shows, sketch: { ...BLANK, ...sketch, source } };
}

export const EXAMPLES: readonly Example[] = [
  example("Mandelbrot set (TypeScript)", "image", {
    source: mandelbrot,
    threads: "960, 416",
    args: { width: "960", height: "416", corner: "-0.52, -1.07", step: "0.00085", limit: "256" },
  }),
  example("a·x + y (TypeScript)", "table", {
    source: saxpy,
    threads: "64",
    args: { a: "2", x: "iota:64", y: "random:64" },
  }),
  example("Tiled matrix product (TypeScript)", "image", { source: matmul, threads: "64, 64" }),
  example("Sum in a tree (TypeScript)", "table", {
    source: reduce,
    threads: "2048",
    args: { x: "random:100000", totals: "zeros:8" },
  }),
  example("Histogram (TypeScript)", "plot", {
    source: histogram,
    args: { words: "random:65536", bins: "zeros:256" },
  }),
  example("Gravity (TypeScript)", "table", { source: nbody, threads: "256", args: { dt: "0.01" } }),
  example("Prefix sum with a race (WGSL)", "findings", { source: racy, threads: "256" }),
  example("64-bit random numbers (GLSL)", "table", { source: splitmix, args: { seed: "0" } }),
  example("Ripples (OpenCL C)", "image", {
    source: ripples,
    threads: "960, 416",
    args: { wavelength: "40" },
  }),
  example("Scale (SPIR-V)", "plot", { source: scale, args: { factor: "2.5" } }),
  example("ReLU (TVM TIR)", "plot", { source: relu }),
];

/** The example that a sketch still is in every respect, if any. */
export function exampleOf(sketch: Sketch): Example | undefined {
  const json = JSON.stringify(sketch);
  return EXAMPLES.find((known) => JSON.stringify(known.sketch) === json);
}
