/** Launches of the six example kernels, with their right results. */
import { histogram } from "../../examples/kernels/histogram.js";
import { mandelbrot } from "../../examples/kernels/mandelbrot.js";
import { matmul } from "../../examples/kernels/matmul.js";
import { nbody } from "../../examples/kernels/nbody.js";
import { reduce } from "../../examples/kernels/reduce.js";
import { saxpy } from "../../examples/kernels/saxpy.js";
import type { Device } from "../../src/index.js";
import { randomFloats, randomWords } from "../support/random.js";

export interface Workload {
  readonly name: string;
  /** Makes the buffers. `read` gives the result, which is checked after the first `run`. */
  prepare(device: Device): { run(): Promise<void>; read(): Promise<ArrayLike<number>> };
  /** Some of the result, computed in plain JavaScript. */
  expected(): Map<number, number>;
  readonly tolerance: number;
}

function sampled(length: number, expected: (index: number) => number): Map<number, number> {
  const indices = [0, length - 1, ...randomWords(256).map((word) => word % length)];
  return new Map(indices.map((index) => [index, expected(index)]));
}

function sum(count: number, term: (index: number) => number): number {
  let total = 0;
  for (let index = 0; index < count; index++) total += term(index);
  return total;
}

function saxpyOf(length: number): Workload {
  const data = randomFloats(length);
  return {
    name: `saxpy, ${length} floats`,
    prepare(device) {
      const [x, y] = [device.buffer(data), device.buffer(data)];
      return {
        run: () => device.run(saxpy, { a: 2, x, y }, { threads: length }),
        read: () => y.read(),
      };
    },
    expected: () => sampled(length, (at) => 3 * data[at]!),
    tolerance: 1e-6,
  };
}

function reduceOf(length: number, groups: number): Workload {
  const data = randomFloats(length);
  const tile = (start: number): number => sum(256, (at) => data[start * 256 + at]!);
  return {
    name: `reduce, ${length} floats in ${groups} groups`,
    prepare(device) {
      const [x, totals] = [device.buffer(data), device.buffer(groups, { type: "f32" })];
      return {
        run: () => device.run(reduce, { x, totals }, { groups }),
        read: () => totals.read(),
      };
    },
    expected: () =>
      sampled(groups, (group) =>
        sum(length / groups / 256, (round) => tile(round * groups + group)),
      ),
    tolerance: 1e-5,
  };
}

function histogramOf(length: number, groups: number): Workload {
  const data = randomWords(length);
  return {
    name: `histogram, ${length * 4} bytes`,
    prepare(device) {
      const [words, bins] = [device.buffer(data), device.buffer(256, { type: "u32" })];
      return {
        run: () => device.run(histogram, { words, bins }, { groups }),
        read: () => bins.read(),
      };
    },
    expected() {
      const counts = new Uint32Array(256);
      for (const byte of new Uint8Array(data.buffer)) counts[byte]!++;
      return new Map(counts.entries());
    },
    tolerance: 0,
  };
}

function matmulOf(n: number): Workload {
  const [left, right] = [randomFloats(n * n), randomFloats(n * n).reverse()];
  const cell = (row: number, column: number): number => {
    return sum(n, (at) => left[row * n + at]! * right[at * n + column]!);
  };
  return {
    name: `matmul, ${n} cubed`,
    prepare(device) {
      const [a, b, c] = [
        device.buffer(left),
        device.buffer(right),
        device.buffer(n * n, { type: "f32" }),
      ];
      return {
        run: () => device.run(matmul, { m: n, n, k: n, a, b, c }, { threads: [n, n] }),
        read: () => c.read(),
      };
    },
    expected: () => sampled(n * n, (at) => cell(Math.floor(at / n), at % n)),
    tolerance: 1e-5,
  };
}

function nbodyOf(count: number): Workload {
  const data = randomFloats(count * 4);
  const pull = (body: number, axis: number): number => {
    return sum(count, (other) => {
      const offset = (along: number): number => data[other * 4 + along]! - data[body * 4 + along]!;
      return (
        offset(axis) * data[other * 4 + 3]! * (sum(3, (along) => offset(along) ** 2) + 0.01) ** -1.5
      );
    });
  };
  return {
    name: `n-body, ${count} bodies`,
    prepare(device) {
      const zeros = new Float32Array(data.length);
      const [bodies, velocities, moved] = [
        device.buffer(data),
        device.buffer(zeros),
        device.buffer(zeros),
      ];
      return {
        run: () =>
          device.run(nbody, { dt: 1 / count, bodies, velocities, moved }, { threads: count }),
        read: () => velocities.read(),
      };
    },
    expected: () =>
      sampled(data.length, (at) => (at % 4 === 3 ? 0 : pull(at >> 2, at % 4) / count)),
    tolerance: 1e-4,
  };
}

function mandelbrotOf(side: number, limit: number): Workload {
  const step = 3 / side;
  const colour = (cRe: number, cIm: number): number => {
    const { fround } = Math;
    let [re, im, count] = [0, 0, 0];
    for (; count < limit && fround(fround(re * re) + fround(im * im)) <= 4; count++) {
      [re, im] = [
        fround(fround(fround(re * re) - fround(im * im)) + cRe),
        fround(fround(2 * re * im) + cIm),
      ];
    }
    const channels = [12, 6, 3].map((rate) => (count === limit ? 0 : Math.min(count * rate, 255)));
    return sum(3, (at) => channels[at]! * 256 ** at) + 0xff00_0000;
  };
  return {
    name: `Mandelbrot, ${side} by ${side}`,
    prepare(device) {
      const pixels = device.buffer(side * side, { type: "u32" });
      const args = { width: side, height: side, corner: [-2, -1.5] as const, step, limit, pixels };
      return {
        run: () => device.run(mandelbrot, args, { threads: [side, side] }),
        read: () => pixels.read(),
      };
    },
    expected: () =>
      sampled(side * side, (at) =>
        colour((at % side) * step - 2, Math.floor(at / side) * step - 1.5),
      ),
    tolerance: 0,
  };
}

export function workloads(): Workload[] {
  return [
    saxpyOf(2 ** 22),
    reduceOf(2 ** 22, 256),
    histogramOf(2 ** 20, 256),
    matmulOf(512),
    nbodyOf(4096),
    mandelbrotOf(1024, 256),
  ];
}
