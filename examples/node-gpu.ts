/** WebGPU in Node, from the `webgpu` package. In a browser, `gpu` is `navigator.gpu`. */
import { create, globals } from "webgpu";

// Defines GPUBufferUsage and its kin. Dawn crashes if `gpu` is ever collected, so it goes there too.
export const gpu = create([]);
Object.assign(globalThis, globals, { gpu });

export async function requestDevice(descriptor?: GPUDeviceDescriptor): Promise<GPUDevice> {
  const adapter = await gpu.requestAdapter();
  if (!adapter) throw new Error("WebGPU has no adapter here");
  return adapter.requestDevice(descriptor);
}

/** The buffer needs the usage COPY_SRC. */
export async function download(device: GPUDevice, buffer: GPUBuffer): Promise<ArrayBuffer> {
  const usage = GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST;
  const staging = device.createBuffer({ size: buffer.size, usage });
  const encoder = device.createCommandEncoder();
  encoder.copyBufferToBuffer(buffer, 0, staging, 0, buffer.size);
  device.queue.submit([encoder.finish()]);
  await staging.mapAsync(GPUMapMode.READ);
  const bytes = staging.getMappedRange().slice(0);
  staging.destroy();
  return bytes;
}
