import { execFileSync } from "node:child_process";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { projectRoot } from "../../../scripts/tools.js";
import { USAGE } from "../../../src/devices/webgpu/flags.js";
import { type Device, kernel, load, open, read, readWrite, u32 } from "../../../src/index.js";
import { dawnDevice } from "../../support/dawn.js";
import { kernelText } from "../../support/ir.js";
import { lacks } from "../../support/needs.js";

const addTo = kernel(
  { workgroupSize: 64, args: { a: u32, x: read(u32), y: readWrite(u32) } },
  (t, { a, x, y }) => {
    const i = t.globalId.x;
    if (i < y.length) y[i] += a * x[i];
  },
);

const fromIr = (body: string, declarations = "") => load(kernelText(body, declarations));
const ANY_USE = USAGE.STORAGE | USAGE.COPY_SRC | USAGE.COPY_DST;

const ADAPTERS = [
  { label: "lavapipe", adapter: "llvmpipe", skip: lacks("lavapipe") },
  { label: "a GPU", adapter: undefined, skip: lacks("gpu") },
];

for (const { label, adapter, skip } of ADAPTERS) {
  describe.skipIf(skip)(`the webgpu device on ${label}`, () => {
    let device: Device;
    beforeAll(async () => {
      device = await open("webgpu", { adapter });
    });
    afterAll(() => device?.close());

    test("has the adapter's full limits", () => {
      expect(device.info.gpu).toBe(adapter === undefined);
      expect(device.info.limits.workgroupInvocations).toBeGreaterThan(256);
      expect(device.info.limits.workgroupBytes).toBeGreaterThan(16384);
    });

    test("keeps the order of launches, writes and frees across batches", async () => {
      const y = device.buffer(new Uint32Array(2));
      const x = device.buffer(new Uint32Array(2));
      let expected = 0;
      for (let a = 1; a <= 700; a++) {
        if (a % 300 === 1) x.write(Uint32Array.of(a, 1));
        device.run(addTo, { a, x, y }, { threads: 2 });
        expected += a * (a - ((a - 1) % 300));
      }
      x.destroy();
      expect([...(await y.read())]).toEqual([expected, 350 * 701]);
    });

    test("passes push constants that are too large for immediates", async () => {
      const pick = fromIr(
        `%p: ptr<push, u32> = element @table, %i
        %v: u32 = load %p
        %old: u32 = load %out
        %sum: u32 = add %v, %old
        store %out, %sum`,
        "global @table: ptr<push, array<u32, 64>> read",
      );
      const o = device.buffer(new Uint32Array(64));
      for (let round = 0; round < 600; round++) {
        device.run(
          pick,
          { o, table: Array.from({ length: 64 }, (_, i) => i * round) },
          { groups: 1 },
        );
      }
      expect([...(await o.read())]).toEqual(Array.from({ length: 64 }, (_, i) => i * 599 * 300));
    });

    test("runs with one buffer bound twice", async () => {
      const y = device.buffer(Uint32Array.of(1, 2, 3));
      await device.run(addTo, { a: 10, x: y, y }, { threads: 3 });
      expect([...(await y.read())]).toEqual([11, 22, 33]);
    });

    test("runs with one buffer bound as two types, and as a uniform too", async () => {
      const mixed = fromIr(
        `%p: ptr<storage, f32> = element @floats, %i
        %f: f32 = load %p
        %u: u32 = load @first
        %n: u32 = convert %f
        %r: u32 = add %n, %u
        store %out, %r`,
        `global @floats: ptr<storage, array<f32>> binding(0, 1) read
        global @first: ptr<uniform, u32> binding(0, 2) read`,
      );
      const o = device.buffer(Float32Array.from({ length: 64 }, (_, i) => i).buffer);
      await device.run(mixed, { o, floats: o, first: o }, { groups: 1 });
      expect([...new Uint32Array((await o.read()).buffer)]).toEqual([...Array(64).keys()]);
    });

    test("reads one buffer as two types, whatever its length", async () => {
      const both = fromIr(
        `%p: ptr<storage, vec4<u32>> = element @quads, u32(0)
        %quad: vec4<u32> = load %p
        %last: u32 = extract %quad [index 3]
        %n: u32 = arrayLength @x
        %r: u32 = add %last, %n
        store %out, %r`,
        `global @x: ptr<storage, array<u32>> binding(0, 1) read
        global @quads: ptr<storage, array<vec4<u32>>> binding(0, 1) read`,
      );
      const o = device.buffer(new Uint32Array(64));
      for (const [words, expected] of [
        [[1, 2, 3, 40, 5], 45],
        [[1, 2], 2],
      ] as const) {
        await device.run(both, { o, x: device.buffer(Uint32Array.from(words)) }, { groups: 1 });
        expect((await o.read())[0]).toBe(expected);
      }
    });

    test.each([
      ["u8", 1, [0, 1, 5, 8]],
      ["u32", 4, [0, 3]],
      ["array<u32, 100>", 400, [0, 1]],
    ])("knows the length of a buffer of %s", async (type, size, lengths) => {
      const measure = fromIr(
        `%n: u32 = arrayLength @x
        %p: ptr<storage, ${type}> = element @x, %n
        %v: ${type} = load %p
        store %p, %v
        store %out, %n`,
        `global @x: ptr<storage, array<${type}>> binding(0, 1)`,
      );
      for (const length of lengths) {
        const [o, x] = [
          device.buffer(new Uint32Array(64)),
          device.buffer(new ArrayBuffer(length * size)),
        ];
        await device.run(measure, { o, x }, { groups: 1 });
        expect((await o.read())[0]).toBe(length);
      }
    });

    test("reads and writes bytes at any offset", async () => {
      const expected = Uint8Array.from({ length: 523 }, (_, i) => i);
      const buffer = device.buffer(expected);
      for (const [start, length] of [
        [1, 1],
        [2, 9],
        [4, 3],
        [7, 16],
        [255, 3],
        [513, 2],
        [520, 3],
        [5, 0],
      ] as const) {
        const data = new Uint8Array(length).fill(100 + start);
        expected.set(data, start);
        buffer.write(data, start);
        expect(await buffer.read()).toEqual(expected);
        expect(await buffer.read(start, start + length)).toEqual(data);
      }
    });

    test("runs a grid past 65,535", async () => {
      const mark = kernel({ workgroupSize: 1, args: { y: readWrite(u32) } }, (t, { y }) => {
        y[t.groupId.y * 2 + t.globalId.x] = t.groupCount.y + t.globalId.y;
      });
      const y = device.buffer(140_000, { type: "u32" });
      await device.run(mark, { y }, { groups: [2, 70_000] });
      expect((await y.read()).findIndex((value, i) => value !== 70_000 + (i >> 1))).toBe(-1);
    });

    test("times work by the device's clock", async () => {
      const [x, y] = [0, 1].map(() => device.buffer(2 ** 20, { type: "u32" }));
      const launch = () => device.run(addTo, { a: 1, x: x!, y: y! }, { threads: 2 ** 20 });
      await launch();
      const start = performance.now();
      const ms = await device.time(launch);
      expect(ms).toBeGreaterThan(0);
      expect(ms).toBeLessThan(performance.now() - start + 1);
    });

    test("stays usable after a buffer that is too large", async () => {
      expect(() => device.buffer(2 ** 40, { type: "u32" })).toThrow(
        expect.objectContaining({ code: "out-of-memory" }),
      );
      expect([...(await device.buffer(Uint32Array.of(4)).read())]).toEqual([4]);
    });

    test("lets a read finish after closing", async () => {
      const other = await open("webgpu", { adapter });
      const reading = other.buffer(Uint32Array.of(9)).read();
      other.close();
      expect([...(await reading)]).toEqual([9]);
    });
  });
}

describe.skipIf(lacks("lavapipe"))("a GPUDevice of the caller's", () => {
  async function adopt() {
    const gpuDevice = await dawnDevice("adapter=llvmpipe");
    const device = await open("webgpu", { device: gpuDevice });
    const gpuBuffer = gpuDevice.createBuffer({ size: 8, usage: ANY_USE });
    gpuDevice.queue.writeBuffer(gpuBuffer, 0, Uint32Array.of(1, 2));
    return { gpuDevice, device, gpuBuffer, y: device.wrap(gpuBuffer, { type: "u32" }) };
  }

  test("takes launches into its encoder, which run when it is submitted", async () => {
    const { gpuDevice, device, y } = await adopt();
    const x = device.buffer(Uint32Array.of(10, 20));
    const encoder = gpuDevice.createCommandEncoder();
    await device.run(addTo, { a: 1, x, y }, { threads: 2, encoder });
    await device.run(addTo, { a: 100, x, y }, { threads: 2, encoder });
    x.destroy();
    expect([...(await y.read())]).toEqual([1, 2]);
    gpuDevice.queue.submit([encoder.finish()]);
    expect([...(await y.read())]).toEqual([1011, 2022]);
  });

  test("sees launches before its own later work, and outlives the device", async () => {
    const { gpuDevice, device, gpuBuffer, y } = await adopt();
    await device.run(addTo, { a: 1, x: y, y }, { threads: 2 });
    gpuDevice.queue.writeBuffer(y.gpuBuffer as GPUBuffer, 0, Uint32Array.of(7));
    y.destroy();
    device.close();
    const again = await open("webgpu", { device: gpuDevice });
    expect([...(await again.wrap(gpuBuffer, { type: "u32" }).read())]).toEqual([7, 4]);
  });

  test("is told what is wrong with a buffer", async () => {
    const { gpuDevice, device, y } = await adopt();
    const x = device.wrap(gpuDevice.createBuffer({ size: 8, usage: USAGE.COPY_DST }), {
      type: "u32",
    });
    await expect(device.run(addTo, { a: 1, x, y }, { threads: 2 })).rejects.toThrow(
      /Usage.STORAGE/,
    );
    expect(() => device.wrap({}, { type: "u32" })).toThrow(/expected a GPUBuffer/);
    await expect(open("webgpu", { device: {} })).rejects.toThrow(/must be a GPUDevice/);
  });

  test("has a validation error reject the next wait, with its cause", async () => {
    const { device, gpuBuffer, y } = await adopt();
    gpuBuffer.destroy();
    await device.run(addTo, { a: 1, x: y, y }, { threads: 2 });
    const cause = { message: expect.stringMatching(/destroyed/) };
    await expect(device.finish()).rejects.toMatchObject({ code: "device", cause });
    expect([...(await device.buffer(Uint32Array.of(4)).read())]).toEqual([4]);
  });

  test("has its loss reject every wait", async () => {
    const { gpuDevice, device, y } = await adopt();
    gpuDevice.destroy();
    await expect(y.read()).rejects.toThrow(/device was lost/);
    await expect(device.finish()).rejects.toThrow(/device was lost/);
  });

  test("survives running out of memory, and so does the work around it", async () => {
    const { gpuDevice, device, y } = await adopt();
    // As WebGPU does it: the buffer is invalid, and an error scope says why.
    const { createBuffer, popErrorScope } = gpuDevice;
    gpuDevice.createBuffer = ({ size }) => createBuffer.call(gpuDevice, { size, usage: 0 });
    gpuDevice.popErrorScope = async () => {
      gpuDevice.popErrorScope = popErrorScope;
      await gpuDevice.popErrorScope();
      return { message: "no room" } as GPUError;
    };
    const huge = device.buffer(2 ** 23, { type: "u32" });
    gpuDevice.createBuffer = createBuffer;
    await device.run(addTo, { a: 1, x: y, y }, { threads: 2 });
    await expect(device.finish()).rejects.toMatchObject({ code: "out-of-memory" });
    await expect(huge.read()).rejects.toMatchObject({ code: "out-of-memory" });
    expect([...(await y.read())]).toEqual([2, 4]);
  });
});

describe.skipIf(lacks("lavapipe"))("in Node", () => {
  test("an unknown adapter is a device error", async () => {
    await expect(open("webgpu", { adapter: "no such card" })).rejects.toMatchObject({
      code: "device",
      hint: expect.any(String),
    });
  });

  test.each(["device.close();", ""])("the process exits cleanly after %j", (ending) => {
    const script = `import { open } from "./.built/index.js";
      const device = await open("webgpu", { adapter: "llvmpipe" });
      const buffer = device.buffer(Uint32Array.of(42));
      gc();
      console.log((await buffer.read())[0]);
      ${ending}`;
    const flags = ["--expose-gc", "--input-type=module", "-e", script];
    const options = { cwd: projectRoot, encoding: "utf8", timeout: 60_000, stdio: "pipe" } as const;
    expect(execFileSync(process.execPath, flags, options)).toContain("42");
  });
});
