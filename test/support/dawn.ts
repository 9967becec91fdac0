/** Dawn by itself: as a judge of WGSL, and as a source of devices that are not Heddle's. */
import { create, globals } from "webgpu";

export const { GPUBufferUsage } = globals as typeof globalThis;

/** Dawn crashes once an object from `create` is collected. */
const instances = new Map<string, GPU>();

export function dawnGpu(flag: string): GPU {
  if (!instances.has(flag)) instances.set(flag, create([flag]));
  return instances.get(flag)!;
}

export async function dawnDevice(flag: string, descriptor: GPUDeviceDescriptor = {}) {
  const adapter = await dawnGpu(flag).requestAdapter();
  return adapter!.requestDevice(descriptor);
}

let judge: Promise<GPUDevice> | undefined;

/** Empty if Dawn accepts the code, on a device that has f16 and subgroups and runs nothing. */
export async function wgslComplaints(code: string): Promise<string> {
  judge ??= dawnDevice("backend=null", { requiredFeatures: ["shader-f16", "subgroups"] });
  const device = await judge;
  device.pushErrorScope("validation");
  device.createShaderModule({ code });
  return (await device.popErrorScope())?.message ?? "";
}
