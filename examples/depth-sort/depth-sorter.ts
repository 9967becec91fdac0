import { argsort, f32, kernel, open, read, readWrite, vec3, vec4 } from "heddle";

const measure = kernel(
  {
    name: "measure",
    workgroupSize: 256,
    args: { forward: vec3(f32), points: read(vec4(f32)), depths: readWrite(f32) },
  },
  (t, { forward, points, depths }) => {
    const i = t.globalId.x;
    if (i < depths.length) depths[i] = t.dot(points[i].xyz, forward);
  },
);

/**
 * Keeps `indexBuffer` in the order in which to draw the `vec4f` points of `pointBuffer`, from back
 * to front. Both need the usage STORAGE, and nothing leaves the GPU.
 */
export async function depthSorter(
  gpuDevice: GPUDevice,
  pointBuffer: GPUBuffer,
  indexBuffer: GPUBuffer,
) {
  const device = await open("webgpu", { device: gpuDevice });
  const points = device.wrap(pointBuffer, { type: "f32" });
  const indices = device.wrap(indexBuffer, { type: "u32" });
  const depths = device.buffer(indices.length, { type: "f32" });
  return {
    /** Resolves once the work is on the queue, so the frame's render pass can be submitted next. */
    async sort(forward: [number, number, number]): Promise<void> {
      await device.run(measure, { forward, points, depths }, { threads: depths.length });
      await argsort(device, depths, { descending: true, out: indices });
    },
    /** The GPUDevice and the two buffers stay the caller's. */
    close: () => device.close(),
  };
}
