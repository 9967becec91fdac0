/** Makes up arguments for a kernel that nobody has described, from its layouts alone. */
import { setFloat16 } from "@petamoriken/float16";
import type { Layout, Reflection } from "../../src/compile/reflection.js";
import type { Dimensions } from "../../src/devices/driver.js";
import type { ScalarName } from "../../src/ir/types.js";
import { Random } from "../../test/support/random/source.js";

/** For each of `reflection.buffers`, the bytes of every buffer bound there. */
export type Buffers = readonly (readonly Uint8Array[])[];

export interface Inputs {
  readonly description: string;
  readonly buffers: Buffers;
  readonly push: Uint8Array;
  readonly groups: Dimensions;
}

interface Fill {
  readonly name: string;
  readonly integers: readonly [least: number, most: number];
  readonly floats: readonly [least: number, most: number];
  /** Floats are multiples of this. With the default, most sums and products of them are exact. */
  readonly step?: number;
  /** Each number is above the one before, as the bounds of `clamp` and `smoothstep` must be. */
  readonly rising?: true;
}

/** From the most varied to the most likely to keep every index and operand in range. */
const FILLS: readonly Fill[] = [
  { name: "wide", integers: [-(2 ** 31), 2 ** 31 - 1], floats: [-8, 8] },
  { name: "signed", integers: [-9, 9], floats: [-2, 2], step: 0.001 },
  { name: "positive", integers: [1, 15], floats: [1, 4] },
  { name: "rising", integers: [1, 127], floats: [1 / 64, 63 / 64], step: 1 / 64, rising: true },
  { name: "small", integers: [0, 3], floats: [1 / 16, 15 / 16] },
  { name: "tiny", integers: [1, 2], floats: [1 / 16, 15 / 16] },
  { name: "binary", integers: [0, 1], floats: [0, 1] },
  { name: "ones", integers: [1, 1], floats: [1, 1] },
  { name: "zeros", integers: [0, 0], floats: [0, 0] },
];

const GRIDS: readonly Dimensions[] = [
  [3, 1, 1],
  [1, 1, 1],
];

/** Not zero, so that a store that strays into padding shows. */
const PADDING = 0x3c;
export const RUNTIME_BUFFER_COUNT = 4;

export function* candidateInputs(reflection: Reflection): Generator<Inputs> {
  const [x, y, z] = reflection.workgroupSize;
  for (const [seed, fill] of FILLS.entries()) {
    for (const groups of GRIDS) {
      const filler = new Filler(fill, new Random(seed), 64 + 4 * x * y * z * groups[0]);
      const buffers = reflection.buffers.map(({ used, count = 1, layout }) => {
        const length = count === "runtime" ? RUNTIME_BUFFER_COUNT : count;
        return Array.from({ length: used ? length : 0 }, () => filler.bytes(layout));
      });
      const { members = [], bytes: size = 0 } = reflection.push ?? {};
      const push = filler.bytes({ kind: "struct", members, size });
      yield { description: `${fill.name} values, ${groups[0]} workgroups`, buffers, push, groups };
    }
  }
}

export function copyOf(buffers: Buffers): Uint8Array[][] {
  return buffers.map((bound) => bound.map((bytes) => bytes.slice()));
}

class Filler {
  private count = 0;

  constructor(
    private readonly fill: Fill,
    private readonly random: Random,
    private readonly runtimeLength: number,
  ) {}

  bytes(layout: Layout): Uint8Array {
    const bytes = new Uint8Array(this.sizeOf(layout)).fill(PADDING);
    this.write(new DataView(bytes.buffer), 0, layout);
    return bytes;
  }

  private sizeOf(layout: Layout): number {
    if (layout.kind === "scalar") return layout.size;
    if (layout.kind !== "struct") return layout.stride * (layout.length ?? this.runtimeLength);
    const ends = layout.members.map((member) => member.offset + this.sizeOf(member.layout));
    return Math.max(layout.size, ...ends);
  }

  private write(view: DataView, at: number, layout: Layout): void {
    if (layout.kind === "scalar") this.writeScalar(view, at, layout.type, layout.size);
    else if (layout.kind === "struct") {
      for (const member of layout.members) this.write(view, at + member.offset, member.layout);
    } else {
      for (let index = 0; index < (layout.length ?? this.runtimeLength); index++) {
        this.write(view, at + index * layout.stride, layout.element);
      }
    }
  }

  private writeScalar(view: DataView, at: number, type: ScalarName, size: number): void {
    if (type === "f16") setFloat16(view, at, this.float(), true);
    else if (type === "f32") view.setFloat32(at, this.float(), true);
    else if (type === "f64") view.setFloat64(at, this.float(), true);
    else if (size === 1) view.setInt8(at, this.between(...this.fill.integers));
    else if (size === 2) view.setInt16(at, this.between(...this.fill.integers), true);
    else if (size === 4) view.setInt32(at, this.between(...this.fill.integers), true);
    else view.setBigInt64(at, BigInt(this.between(...this.fill.integers)) ** 3n, true);
  }

  private float(): number {
    const { floats, step = 1 / 16 } = this.fill;
    return this.between(floats[0] / step, floats[1] / step) * step;
  }

  private between(least: number, most: number): number {
    if (!this.fill.rising) return this.random.between(least, most);
    return least + (this.count++ % (most - least + 1));
  }
}
