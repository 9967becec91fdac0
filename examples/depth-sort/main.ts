// Sorts points by depth in every frame, on a GPUDevice that the application owns.
// Usage: tsx examples/depth-sort/main.ts [POINTS] [FRAMES]
import assert from "node:assert";
import { download, requestDevice } from "../node-gpu.js";
import { depthSorter } from "./depth-sorter.js";

const count = Number(process.argv[2] ?? 1_000_000);
const frames = Number(process.argv[3] ?? 10);
const points = new Float32Array(4 * count).map(() => Math.random() * 2 - 1);

const gpuDevice = await requestDevice();
const { STORAGE, VERTEX, INDEX, COPY_SRC, COPY_DST } = GPUBufferUsage;
const pointBuffer = gpuDevice.createBuffer({
  size: 16 * count,
  usage: STORAGE | VERTEX | COPY_DST,
});
const indexBuffer = gpuDevice.createBuffer({ size: 4 * count, usage: STORAGE | INDEX | COPY_SRC });
gpuDevice.queue.writeBuffer(pointBuffer, 0, points);

const sorter = await depthSorter(gpuDevice, pointBuffer, indexBuffer);
for (let frame = 0; frame < frames; frame++) {
  const [x, z] = [Math.sin(frame / 10), Math.cos(frame / 10)];
  const start = performance.now();
  await sorter.sort([x, 0, z]);

  // A renderer would call setIndexBuffer and drawIndexed here. This checks the order instead.
  const order = new Uint32Array(await download(gpuDevice, indexBuffer));
  const milliseconds = performance.now() - start;
  const depthAt = (place: number) =>
    points[4 * order[place]] * x + points[4 * order[place] + 2] * z;
  assert(order.every((_, place) => place === 0 || depthAt(place - 1) >= depthAt(place) - 1e-6));
  assert(order.toSorted().every((index, place) => index === place));
  console.log(`frame ${frame}: ${count} points, back to front, in ${milliseconds.toFixed(1)} ms`);
}
sorter.close();
gpuDevice.destroy();
