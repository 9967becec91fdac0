/** `bench/tune-matmul.ts --write` keeps this file. The rows of GPU devices are for NVIDIA's cards. */
import type { MeasuredShapes } from "./matmul-shapes.js";

// biome-ignore format: the script replaces whole lines.
export const MEASURED: MeasuredShapes = {
};
