/** Launches the kernels of hotsort.cl by the two recipes in the README beside it. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { sharedRoot } from "../../../scripts/tools.js";
import { type Device, type DeviceBuffer, type Kernel, load } from "../../../src/index.js";

export const RECIPES = ["simple", "tight"] as const;
export type Recipe = (typeof RECIPES)[number];

interface Step {
  readonly kernel: string;
  readonly threads: number | number[];
  readonly offset?: number | number[];
}

const SLAB = 128;
const PADDING = 2n ** 64n - 1n;
const log2Up = (count: number) => Math.ceil(Math.log2(count));
const paddedSlabs = (length: number) => 2 ** log2Up(Math.ceil(length / SLAB));

function* clean(level: number, slabs: number): Generator<Step> {
  let c = level;
  for (; c > 4; c -= 5) {
    yield { kernel: "hm_1", threads: [SLAB * 2 ** (c - 5), Math.ceil(slabs / 2 ** c)] };
  }
  yield { kernel: `bc_${c}`, threads: 8 * Math.ceil(slabs / 2 ** c) * 2 ** c };
}

function* simple(length: number): Generator<Step> {
  const slabs = paddedSlabs(length);
  yield { kernel: `bs_${Math.min(4, log2Up(slabs))}`, threads: 8 * slabs };
  for (let u = 1; 16 * 2 ** u <= slabs; u++) {
    yield { kernel: "fm_1_4", threads: [64 * 2 ** u, slabs / (16 * 2 ** u)] };
    yield* clean(u - 1, slabs);
  }
}

function* tight(length: number): Generator<Step> {
  const slabs = Math.ceil(length / SLAB);
  const odd = slabs % 16;
  if (slabs > odd) yield { kernel: "bs_4", threads: 8 * (slabs - odd) };
  if (odd > 0) {
    yield { kernel: `bs_${log2Up(odd)}`, threads: 8 * 2 ** log2Up(odd), offset: 8 * (slabs - odd) };
  }
  for (let u = 1; 8 * 2 ** u < slabs; u++) {
    const half = 8 * 2 ** u;
    const [full, rest] = [Math.floor(slabs / (2 * half)), slabs % (2 * half)];
    if (full > 0) yield { kernel: "fm_1_4", threads: [64 * 2 ** u, full] };
    if (rest > half) {
      const rows = Math.max(0, log2Up(rest - half) - u + 1);
      yield { kernel: `fm_1_${rows}`, threads: [64 * 2 ** u, 1], offset: [0, full] };
    }
    yield* clean(u - 1, rest > half ? slabs : slabs - rest);
  }
}

const kernels = new Map<string, Kernel>();
let text: string | undefined;

export function hotsortKernel(name: string): Kernel {
  text ??= readFileSync(join(sharedRoot, "kernels", "hotsort.cl"), "utf8");
  const kernel =
    kernels.get(name) ?? load(text, { name: "hotsort.cl", entry: `hs_kernel_${name}` });
  kernels.set(name, kernel);
  return kernel;
}

/** Some keys are the padding's own value, and some differ only in one half. */
export function hotsortKeys(length: number): BigUint64Array {
  let state = length;
  const words = Uint32Array.from({ length: 2 * length }, (_, at) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return (at >> 1) % 97 === 5 || at % 14 === 1 ? 0xffffffff : state ^ (state >>> 15);
  });
  return new BigUint64Array(words.buffer);
}

export class Hotsort {
  private readonly vin: DeviceBuffer<BigUint64Array>;
  private readonly vout: DeviceBuffer<BigUint64Array>;
  private readonly length: number;

  constructor(
    private readonly device: Device,
    keys: BigUint64Array,
  ) {
    this.length = keys.length;
    const padded = new BigUint64Array(SLAB * paddedSlabs(keys.length)).fill(PADDING);
    this.vout = device.buffer(padded);
    padded.set(keys);
    this.vin = device.buffer(padded);
  }

  /** Queues a whole sort. */
  async run(recipe: Recipe): Promise<void> {
    const { device, vin, vout, length } = this;
    const transpose = { kernel: "transpose", threads: 8 * Math.ceil(length / SLAB) };
    for (const { kernel, ...launch } of [...{ simple, tight }[recipe](length), transpose]) {
      await device.run(
        hotsortKernel(kernel),
        kernel.startsWith("bs") ? { vin, vout } : { vout },
        launch,
      );
    }
  }

  /** Reads the result, and frees the buffers. */
  async finish(): Promise<BigUint64Array> {
    const sorted = (await this.vout.read()).subarray(0, this.length);
    this.vin.destroy();
    this.vout.destroy();
    return sorted;
  }
}
