/** jax-js, which expects a browser's globals. In Node its Wasm back end has one thread. */
import { getWebGPUDevice, init, numpy } from "@jax-js/jax";
import { findImplementation } from "../../src/devices/webgpu/gpu.node.js";
import type { Product } from "./product.js";

async function start(device: "wasm" | "webgpu"): Promise<void> {
  if (device === "webgpu") {
    // The same instance as Heddle's, asked in the same way, gives the same adapter.
    const { gpu } = await findImplementation(undefined);
    Object.assign(globalThis, (await import("webgpu")).globals);
    const value = { gpu, userAgent: "Node.js" };
    Object.defineProperty(globalThis, "navigator", { value, configurable: true });
  }
  if (!(await init(device)).includes(device)) throw new Error(`jax-js has no ${device} device`);
}

/** Checks the product, and gives a function that makes it again and waits. */
export async function jaxProduct(
  device: "wasm" | "webgpu",
  product: Product,
): Promise<() => Promise<void>> {
  await start(device);
  const { m, n, k } = product.size;
  const a = numpy.array(product.a.values as Float32Array<ArrayBuffer>, { shape: [m, k], device });
  const b = numpy.array(product.b.values as Float32Array<ArrayBuffer>, { shape: [k, n], device });
  product.check((await numpy.matmul(a.ref, b.ref).data()) as Float32Array, "jax-js");
  return async (): Promise<void> => {
    (await numpy.matmul(a.ref, b.ref).blockUntilReady()).dispose();
    if (device === "webgpu") await getWebGPUDevice().queue.onSubmittedWorkDone();
  };
}
