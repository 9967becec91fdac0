// Ports a GLSL kernel with push constants and 64-bit integers to WGSL, and launches it with plain
// WebGPU. The reflection says where everything goes. To port ahead of time instead:
//   heddle compile splitmix.comp -o splitmix.wgsl --reflection splitmix.json
import { readFileSync } from "node:fs";
import { compile, load } from "heddle";
import { download, requestDevice } from "../node-gpu.js";

const source = readFileSync(new URL("splitmix.comp", import.meta.url));
const { code, reflection } = compile(load(source, { name: "splitmix.comp" }), { to: "wgsl" });
const { wgsl } = reflection;

const count = 1000;
const device = await requestDevice({ requiredFeatures: wgsl.requiredFeatures });
const { STORAGE, UNIFORM, COPY_SRC, COPY_DST } = GPUBufferUsage;
const numbers = device.createBuffer({ size: 8 * count, usage: STORAGE | COPY_SRC });

// The push constants have become the start of a uniform buffer, at the offsets that GLSL gave them.
const block = new DataView(new ArrayBuffer(wgsl.arguments!.bytes));
const offsetOf = (name: string) =>
  reflection.push!.members.find((member) => member.name === name)!.offset;
block.setUint32(offsetOf("count"), count, true);
block.setBigUint64(offsetOf("seed"), 1234567n, true);
const uniforms = device.createBuffer({ size: block.byteLength, usage: UNIFORM | COPY_DST });
device.queue.writeBuffer(uniforms, 0, block.buffer);

const buffers: Record<string, GPUBuffer> = { Output: numbers };
const entries = wgsl.bindings.map(({ binding, buffer }) => {
  const bound = buffer === "arguments" ? uniforms : buffers[reflection.buffers[buffer].name];
  return { binding, resource: { buffer: bound } };
});
const compute = { module: device.createShaderModule({ code }), entryPoint: reflection.entryPoint };
const pipeline = device.createComputePipeline({ layout: "auto", compute });

const encoder = device.createCommandEncoder();
const pass = encoder.beginComputePass();
pass.setPipeline(pipeline);
pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
pass.dispatchWorkgroups(Math.ceil(count / reflection.workgroupSize[0]));
pass.end();
device.queue.submit([encoder.finish()]);

// A 64-bit integer is two u32s in WGSL, the low one first, so its bytes are as they were.
const results = new BigUint64Array(await download(device, numbers));
console.log(results[0], results[1], results[count - 1]);
device.destroy();
