/** `bench/tune-matmul.ts --write` keeps this file. The rows of GPU devices are for NVIDIA's cards. */
import type { MeasuredShapes } from "./matmul-shapes.js";

// biome-ignore format: the script replaces whole lines.
export const MEASURED: MeasuredShapes = {
  "cuda byColumns": { shape: { lines: 8, lanes: 32, runs: 2, occupancy: 4 }, ms: 0.0508, size: "f32 8192x1x4096", on: "NVIDIA H100 80GB HBM3 (sm_90, CUDA 13.0)" },
  "cuda byRows": { shape: { lines: 1, lanes: 128, runs: 4, occupancy: 8 }, ms: 0.047, size: "f32 8192x1x4096", on: "NVIDIA H100 80GB HBM3 (sm_90, CUDA 13.0)" },
  "cuda cooperativeLarge": { shape: { m: 128, n: 256, k: 64, rows: 64, columns: 64, stages: 4, occupancy: 1 }, ms: 0.341, size: "f16 4096^3", on: "NVIDIA H100 80GB HBM3 (sm_90, CUDA 13.0)" },
  "cuda cooperativeSmall": { shape: { m: 64, n: 128, k: 64, rows: 32, columns: 64, stages: 4, occupancy: 2 }, ms: 0.0414, size: "f16 1024x1024x4000", on: "NVIDIA H100 80GB HBM3 (sm_90, CUDA 13.0)" },
  "cuda large": { shape: { m: 128, n: 64, k: 16, rows: 16, columns: 8, run: 4, occupancy: 4 }, ms: 2.78, size: "f32 4096^3", on: "NVIDIA H100 80GB HBM3 (sm_90, CUDA 13.0)" },
  "cuda small": { shape: { m: 64, n: 64, k: 16, rows: 8, columns: 8, run: 4, occupancy: 4 }, ms: 0.0568, size: "f32 1024^3", on: "NVIDIA H100 80GB HBM3 (sm_90, CUDA 13.0)" },
  "vulkan cooperativeLarge": { shape: { m: 128, n: 128, k: 32, rows: 64, columns: 64, stages: 2, occupancy: 2 }, ms: 0.544, size: "f16 4096^3", on: "NVIDIA H100 80GB HBM3, NVIDIA 580.178.04, Vulkan 1.4" },
  "vulkan cooperativeSmall": { shape: { m: 64, n: 64, k: 64, rows: 32, columns: 32, stages: 2, occupancy: 2 }, ms: 0.0483, size: "f16 1024x1024x4000", on: "NVIDIA H100 80GB HBM3, NVIDIA 580.178.04, Vulkan 1.4" },
  "vulkan large": { shape: { m: 128, n: 128, k: 16, rows: 16, columns: 8, run: 4, occupancy: 2 }, ms: 2.78, size: "f32 4096^3", on: "NVIDIA H100 80GB HBM3, NVIDIA 580.178.04, Vulkan 1.4" },
  "webgpu large": { shape: { m: 256, n: 128, k: 8, rows: 16, columns: 8, run: 2, occupancy: 1 }, ms: 3.24, size: "f32 4096^3", on: "nvidia h100 80gb hbm3 (NVIDIA: 580.178.04 580.178.4.0)" },
};
