/** Drives TVM's merge pass, kernels/mergepath.renamed.tir, to the end of an argsort. */
import type { Device, DeviceBuffer, Kernel } from "../../../src/index.js";

export const MERGE_TYPES = { "argsort_gpu.v0": "f32", "argsort_gpu.v1": "i32" };

const RUN = 128;

/** The stable order of `keys`, within each run of `run` keys. */
export function stableOrder(keys: Float32Array, run = keys.length): Int32Array {
  const order = Int32Array.from(keys, (_, index) => index);
  for (let start = 0; start < keys.length; start += run) {
    order.subarray(start, start + run).sort((a, b) => keys[a]! - keys[b]! || a - b);
  }
  return order;
}

export interface Merges {
  /** Restores the sorted runs that the kernel starts from. */
  reset(): void;
  run(): Promise<void>;
  readonly indices: DeviceBuffer<Int32Array>;
  destroy(): void;
}

export function prepareMerges(device: Device, kernel: Kernel, keys: Float32Array): Merges {
  const n = keys.length;
  const order = stableOrder(keys, RUN);
  const runs = Float32Array.from(order, (index) => keys[index]!);
  const buffers = {
    "argsort_gpu.v0": device.buffer(runs),
    "argsort_gpu.v1": device.buffer(order),
    "argsort_gpu.v2": device.buffer(n, { type: "f32" }),
    "argsort_gpu.v3": device.buffer(n, { type: "i32" }),
  };
  const passes = Math.max(0, Math.ceil(Math.log2(n / RUN)));
  return {
    indices: buffers[passes % 2 === 0 ? "argsort_gpu.v1" : "argsort_gpu.v3"],
    reset() {
      buffers["argsort_gpu.v0"].write(runs);
      buffers["argsort_gpu.v1"].write(order);
    },
    async run() {
      for (let pass = 0; pass < passes; pass++) {
        await device.run(kernel, { ...buffers, i_0: pass, any_dim: n });
      }
    },
    destroy() {
      for (const buffer of Object.values(buffers)) buffer.destroy();
    },
  };
}
