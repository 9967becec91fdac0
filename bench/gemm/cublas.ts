/** cuBLAS on the buffers and the stream of a `cuda` device, so that the device's clock times it. */
import { join } from "node:path";
import koffi, { type LibraryHandle } from "koffi";
import { bind, type Handle, outHandle } from "../../src/devices/cuda/ffi.js";
import type { CudaMemory } from "../../src/devices/cuda/memory.js";
import type { Stream } from "../../src/devices/cuda/stream.js";
import type { DeviceBuffer } from "../../src/index.js";
import type { Size } from "./product.js";

/** An address, its type and its leading dimension. */
const MATRIX = ["uint64_t", "int", "int"] as const;
const [POINTER, INT] = ["void *", "int"] as const;

const PROTOTYPES = {
  cublasCreate_v2: [POINTER],
  cublasSetStream_v2: ["uint64_t", "uint64_t"],
  cublasGemmEx: [
    ...(["uint64_t", INT, INT, INT, INT, INT] as const),
    ...([POINTER, ...MATRIX, ...MATRIX, POINTER, ...MATRIX, INT, INT] as const),
  ],
} as const;

const DATA_TYPES: Record<string, number> = { f32: 0, f16: 2 };
const NOT_TRANSPOSED = 0;
/** In the default math mode this never narrows f32 to tf32. */
const COMPUTE_32F = 68;
const DEFAULT_ALGORITHM = -1;
const [ONE, ZERO] = [Float32Array.of(1), Float32Array.of(0)];

function findLibrary(): LibraryHandle {
  const { HEDDLE_CUBLAS, CUDA_HOME = "/usr/local/cuda" } = process.env;
  const names = ["libcublas.so.13", "libcublas.so.12"];
  const inToolkit = names.flatMap((name) =>
    ["lib64", "lib"].map((lib) => join(CUDA_HOME, lib, name)),
  );
  for (const path of HEDDLE_CUBLAS ? [HEDDLE_CUBLAS] : [...names, ...inToolkit]) {
    try {
      return koffi.load(path);
    } catch {
      // Most candidates are absent on any one machine.
    }
  }
  throw new Error("cuBLAS does not load: set HEDDLE_CUBLAS to the library");
}

function check(status: number): void {
  if (status !== 0) throw new Error(`cuBLAS failed with status ${status}`);
}

export class Cublas {
  private readonly api = bind(findLibrary(), PROTOTYPES, "cuBLAS");
  private handle: Handle | undefined;

  /** Queues `out = a b`, which in cuBLAS's column-major terms is b times a. */
  multiply({ a, b, out }: Record<"a" | "b" | "out", DeviceBuffer>, { m, n, k }: Size): void {
    const { api } = this;
    const { stream } = out.memories.driver as unknown as { stream: Stream };
    stream.enter();
    if (this.handle === undefined) {
      this.handle = outHandle((into) => check(api.cublasCreate_v2(into)));
      check(api.cublasSetStream_v2(this.handle, stream.handle));
    }
    const matrix = ({ memory, type }: DeviceBuffer, rowLength: number) => {
      return [(memory as CudaMemory).address, DATA_TYPES[type], rowLength] as const;
    };
    const shape = [NOT_TRANSPOSED, NOT_TRANSPOSED, n, m, k] as const;
    const operands = [ONE, ...matrix(b, n), ...matrix(a, k), ZERO, ...matrix(out, n)] as const;
    check(api.cublasGemmEx(this.handle, ...shape, ...operands, COMPUTE_32F, DEFAULT_ALGORITHM));
  }
}
