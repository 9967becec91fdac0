import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { build } from "esbuild";
import { PNG } from "pngjs";
import { describe, expect, test } from "vitest";
import { histogram } from "../../examples/kernels/histogram.js";
import { mandelbrot } from "../../examples/kernels/mandelbrot.js";
import { matmul } from "../../examples/kernels/matmul.js";
import { nbody } from "../../examples/kernels/nbody.js";
import { reduce } from "../../examples/kernels/reduce.js";
import { saxpy } from "../../examples/kernels/saxpy.js";
import { builtRoot } from "../../scripts/test-build.js";
import { projectRoot } from "../../scripts/tools.js";
import { describeDevices } from "../support/devices.js";

const hash = (index: number) => Math.imul(index + 1, 0x9e3779b1) >>> 0;

/** Small whole numbers, whose sums are exact in any order. */
function integers(length: number, seed = 0) {
  return Float32Array.from({ length }, (_, index) => (hash(index + seed) >>> 28) - 8);
}

function escapeCount(cx: number, cy: number, limit: number) {
  const f = Math.fround;
  let [re, im, count] = [0, 0, 0];
  for (; count < limit && f(f(re * re) + f(im * im)) <= 4; count++) {
    [re, im] = [f(f(f(re * re) - f(im * im)) + cx), f(f(2 * re * im) + cy)];
  }
  return count;
}

describeDevices((getDevice) => {
  test("saxpy", async () => {
    const device = getDevice();
    const [xs, ys] = [integers(1000), integers(1000, 7)];
    const y = device.buffer(ys);
    await device.run(saxpy, { a: 2.5, x: device.buffer(xs), y }, { threads: 1000 });
    expect(await y.read()).toEqual(ys.map((value, index) => 2.5 * xs[index] + value));
  });

  test("reduce", async () => {
    const device = getDevice();
    const xs = integers(5001);
    const totals = device.buffer(new Float32Array(3));
    await device.run(reduce, { x: device.buffer(xs), totals }, { groups: 3 });
    const expected = new Float32Array(3);
    for (const [index, value] of xs.entries()) expected[(index >> 8) % 3] += value;
    expect(await totals.read()).toEqual(expected);
  });

  test("histogram", async () => {
    const device = getDevice();
    const words = Uint32Array.from({ length: 3001 }, (_, index) => hash(index) & hash(index * 3));
    const bins = device.buffer(new Uint32Array(256));
    await device.run(histogram, { words: device.buffer(words), bins }, { groups: 3 });
    const expected = new Uint32Array(256);
    for (const byte of new Uint8Array(words.buffer)) expected[byte]++;
    expect(await bins.read()).toEqual(expected);
  });

  test("matmul", async () => {
    const device = getDevice();
    const [m, n, k] = [19, 33, 21];
    const [a, b] = [integers(m * k), integers(k * n, 5)];
    const c = device.buffer(new Float32Array(m * n));
    await device.run(
      matmul,
      { m, n, k, a: device.buffer(a), b: device.buffer(b), c },
      { threads: [n, m] },
    );
    const expected = new Float32Array(m * n).map((_, at) => {
      let sum = 0;
      for (let i = 0; i < k; i++) sum += a[Math.floor(at / n) * k + i] * b[i * n + (at % n)];
      return sum;
    });
    expect(await c.read()).toEqual(expected);
  });

  test("nbody", async () => {
    const device = getDevice();
    const [count, dt] = [70, 0.125];
    const bodies = Float32Array.from({ length: count * 4 }, (_, at) => hash(at * at) / 2 ** 32);
    const [velocities, moved] = [0, 1].map(() => device.buffer(new Float32Array(count * 4)));
    await device.run(
      nbody,
      { dt, bodies: device.buffer(bodies), velocities, moved },
      { threads: count },
    );
    for (const [at, found] of (await moved.read()).entries()) {
      const [self, axis] = [at - (at % 4), at % 4];
      let pull = 0;
      for (let other = 0; other < count * 4 && axis < 3; other += 4) {
        const offset = [0, 1, 2].map((lane) => bodies[other + lane] - bodies[self + lane]);
        pull += (offset[axis] * bodies[other + 3]) / (Math.hypot(...offset) ** 2 + 0.01) ** 1.5;
      }
      expect(found).toBeCloseTo(bodies[at] + pull * dt * dt, 4);
    }
  });

  test("mandelbrot", async () => {
    const device = getDevice();
    const [width, height, step, limit] = [50, 37, 1 / 16, 60];
    const pixels = device.buffer(new Uint32Array(width * height));
    const args = { width, height, corner: [-2.25, -1.125], step, limit, pixels };
    await device.run(mandelbrot, args, { threads: [width, height] });
    const expected = new Uint8ClampedArray(width * height * 4).map((_, at) => {
      const [x, y] = [(at >> 2) % width, Math.floor((at >> 2) / width)];
      const count = escapeCount(-2.25 + x * step, -1.125 + y * step, limit) % limit;
      return [count * 12, count * 6, count * 3, 255][at % 4];
    });
    expect(new Uint8ClampedArray((await pixels.read()).buffer)).toEqual(expected);
  });
});

async function runExample(name: string, ...args: string[]): Promise<string> {
  const program = join(builtRoot, "examples", `${name}.js`);
  await build({
    entryPoints: [join(projectRoot, "examples", `${name}.ts`)],
    outfile: program,
    bundle: true,
    format: "esm",
    platform: "node",
    alias: { heddle: "../index.js" },
    external: ["../index.js", "pngjs"],
  });
  const env = { ...process.env, NO_COLOR: "1", FORCE_COLOR: undefined };
  return (await promisify(execFile)(process.execPath, [program, ...args], { env })).stdout;
}

describe("the programs", () => {
  test.each([
    ["saxpy", "[ 12, 24, 36 ]"],
    ["reduce", "450000"],
    ["histogram", "! 1000\na 5000\nb 2000\nc 1000\nd 1000\nr 2000"],
    ["matmul", "[ 58, 64, 139, 154 ]"],
    ["nbody", "the radius is now 0.69"],
  ])("%s", async (name, printed) => {
    expect(await runExample(name)).toContain(printed);
  });

  test("mandelbrot writes a PNG", async ({ onTestFinished }) => {
    const folder = mkdtempSync(join(tmpdir(), "heddle-"));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    await runExample("mandelbrot", join(folder, "set.png"), "32");
    const { width, height, data } = PNG.sync.read(readFileSync(join(folder, "set.png")));
    const pixel = (x: number, y: number) => [...data.subarray((y * width + x) * 4).slice(0, 4)];
    expect([width, height]).toEqual([32, 24]);
    expect([pixel(0, 0), pixel(22, 12)]).toEqual([
      [12, 6, 3, 255],
      [0, 0, 0, 255],
    ]);
  });
});
