import { expect, it } from "vitest";
import { globals } from "webgpu";
import { readWgsl } from "../../../src/read/wgsl/index.js";
import { runOn } from "../../conformance/harness.js";
import { dawnDevice } from "../../support/dawn.js";
import { describeDevices } from "../../support/devices.js";
import { lacks } from "../../support/needs.js";
import { INPUT, PROGRAMS, SLOTS, THREADS } from "./programs.js";

function buffersFor(code: string): Record<string, Uint32Array> {
  const outer = Uint32Array.from({ length: 56 }, (_, index) => 0x4000_0000 + index);
  return {
    input: INPUT.slice(),
    words: new Uint32Array(THREADS * SLOTS),
    reals: new Uint32Array(THREADS * SLOTS),
    ...(code.includes("outer") ? { outer } : {}),
  };
}

/** Dawn reads the source itself: nothing of Heddle's takes part. */
async function runOnDawn(code: string) {
  const { GPUBufferUsage: usage, GPUMapMode } = globals as typeof globalThis;
  const device = await dawnDevice("adapter=llvmpipe");
  device.pushErrorScope("validation");
  const module = device.createShaderModule({ code });
  const pipeline = device.createComputePipeline({ layout: "auto", compute: { module } });
  const buffers = buffersFor(code);
  const bound = Object.values(buffers).map((words, binding) => {
    const size = words.byteLength;
    const buffer = device.createBuffer({
      size,
      usage: usage.STORAGE | usage.COPY_DST | usage.COPY_SRC,
    });
    const copy = device.createBuffer({ size, usage: usage.MAP_READ | usage.COPY_DST });
    device.queue.writeBuffer(buffer, 0, words.buffer as ArrayBuffer);
    return { binding, resource: { buffer }, copy, words };
  });
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginComputePass();
  pass.setPipeline(pipeline);
  pass.setBindGroup(
    0,
    device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries: bound }),
  );
  pass.dispatchWorkgroups(1);
  pass.end();
  for (const { resource, copy } of bound) {
    encoder.copyBufferToBuffer(resource.buffer, 0, copy, 0, copy.size);
  }
  device.queue.submit([encoder.finish()]);
  expect((await device.popErrorScope())?.message).toBeUndefined();
  for (const { copy, words } of bound) {
    await copy.mapAsync(GPUMapMode.READ);
    words.set(new Uint32Array(copy.getMappedRange()));
  }
  device.destroy();
  return buffers;
}

const references = new Map<string, ReturnType<typeof runOnDawn>>();

describeDevices((getDevice) => {
  it.skipIf(lacks("lavapipe")).each(PROGRAMS)("agrees with Dawn on %s", async (_, code) => {
    if (!references.has(code)) references.set(code, runOnDawn(code));
    const { reals: expectedReals, ...expected } = await references.get(code)!;
    const buffers = buffersFor(code);
    await runOn(getDevice(), readWgsl(code).module, buffers);
    const { reals, ...exact } = buffers;
    expect(exact).toEqual(expected);
    const wanted = new Float32Array(expectedReals!.buffer);
    const wrong = [...new Float32Array(reals!.buffer).entries()].filter(([index, found]) => {
      return !(Math.abs(found - wanted[index]!) <= 2e-3 * (1 + Math.abs(found)));
    });
    expect(wrong).toEqual([]);
  });

  it("gives the results that WGSL defines where others have failed", async () => {
    const code = `
      @group(0) @binding(0) var<storage, read_write> o: array<i32>;
      fn bump() -> bool { o[4] = 99; return true; }
      @compute @workgroup_size(1) fn main() {
        let z = o[0]; let seven = o[1]; let three = o[2]; let huge = f32(seven) * 1e10;
        for (var k = 0; k < 4; k++) { var t: i32; t += k + 1; o[k] = t; }
        for (var k = 0; k < seven; k++) { var a: array<i32, 40>; a[three] += 1; o[13] += a[k]; }
        _ = z != 0 && bump();
        o[5] = -seven % three; o[6] = seven % -three; o[7] = seven / z; o[8] = seven % z;
        o[9] = i32(huge); o[10] = i32(-huge); o[11] = i32(u32(huge)); o[12] = seven << u32(z + 33);
      }`;
    const o = new Uint32Array(14);
    o.set([0, 7, 3]);
    await runOn(getDevice(), readWgsl(code).module, { o });
    const expected = [1, 2, 3, 4, 0, -1, 1, 7, 0, 2147483520, -2147483648, -256, 14, 1];
    expect([...new Int32Array(o.buffer)]).toEqual(expected);
  });

  it("runs subgroup, quad and f16 built-ins", async () => {
    const code = `enable subgroups; enable f16;
      @group(0) @binding(0) var<storage, read_write> o: array<array<u32, 16>>;
      @compute @workgroup_size(128) fn main(
        @builtin(local_invocation_index) index: u32,
        @builtin(subgroup_invocation_id) lane: u32,
        @builtin(subgroup_size) size: u32,
      ) {
        let half = vec2h(f16(lane), 0.5h) * 2;
        o[index] = array(
          lane, size, subgroupAdd(lane), subgroupExclusiveAdd(1u), subgroupInclusiveAdd(2u),
          subgroupMax(lane), subgroupBallot(lane < 3).x, u32(subgroupElect()), subgroupBroadcast(lane, 2),
          subgroupShuffleXor(lane, 3), quadBroadcast(lane, 1), quadSwapX(lane), quadSwapY(lane),
          quadSwapDiagonal(lane), u32(half.x + half.y), bitcast<u32>(half) >> 16);
      }`;
    const o = new Uint32Array(128 * 16);
    await runOn(getDevice(), readWgsl(code).module, { o });
    for (let index = 0; index < 128; index++) {
      const row = [...o.subarray(index * 16, index * 16 + 16)];
      const [lane, size] = row as [number, number];
      const sums = [
        (size * (size - 1)) / 2,
        lane,
        2 * lane + 2,
        size - 1,
        7,
        Number(lane === 0),
        2,
      ];
      const moves = [lane ^ 3, (lane & ~3) | 1, lane ^ 1, lane ^ 2, lane ^ 3];
      expect(row).toEqual([lane, size, ...sums, ...moves, 2 * lane + 1, 0x3c00]);
    }
  });
});
