/** Kernels with cooperative matrices and asynchronous copies, each with the right answer. */
import {
  type Device,
  f16,
  f32,
  f64,
  i8,
  i32,
  type Kernel,
  kernel,
  read,
  readWrite,
  u8,
  u32,
} from "../../src/index.js";
import { bitsOf, fromBits } from "../../src/ir/scalar.js";
import { f16 as half } from "../../src/ir/types.js";

const TYPES = { f16, f32, f64, i8, u8, i32, u32 };

const ARRAYS = {
  f16: Uint16Array,
  f32: Float32Array,
  f64: Float64Array,
  i8: Int8Array,
  u8: Uint8Array,
  i32: Int32Array,
  u32: Uint32Array,
};
type Element = keyof typeof ARRAYS;
type Data = InstanceType<(typeof ARRAYS)[Element]>;

export interface Case {
  name: string;
  kernel: Kernel<unknown>;
  /** In the order of the kernel's arguments, of which the last is `out`. */
  buffers: Record<string, Data>;
  /** What `out` must hold, as equal parts with names. */
  wanted: Record<string, number[]>;
}

export interface Shape {
  m: number;
  n: number;
  k: number;
  input: string;
  accumulator: string;
  subgroupSize: number;
}

function times(length: number, at: (index: number) => number): number[] {
  return Array.from({ length }, (_, index) => at(index));
}

/** Small whole numbers with no pattern, so that every sum is exact and every mix-up shows. */
function noise(length: number, seed: number, least = -3): number[] {
  return times(length, (at) => (Math.imul((at + seed) ** 2, 0x9e3779b1) >>> 29) + least);
}

function encode(type: string, values: number[]): Data {
  const bits = type === "f16" ? values.map((value) => Number(bitsOf(half, value))) : values;
  return new ARRAYS[type as Element](bits);
}

export function expectRight({ name, wanted }: Case, out: ArrayLike<unknown>): void {
  const found = Array.from(out, (value) => {
    return out instanceof Uint16Array ? Number(fromBits(half, BigInt(value as number))) : value;
  });
  const complaints = Object.entries(wanted).flatMap(([part, values], index) => {
    const own = found.slice(index * values.length, (index + 1) * values.length);
    const wrong = values.flatMap((value, at) => (own[at] === value ? [] : [at]));
    const shown = wrong.slice(0, 24).map((at) => `[${at}] is ${own[at]}, not ${values[at]}`);
    return wrong.length === 0 ? [] : [`${part}: ${wrong.length} of ${own.length}: ${shown}`];
  });
  // An assertion would cut this short.
  if (complaints.length > 0) throw new Error([name, ...complaints].join("\n"));
}

export const SOURCES = ["buffer", "workgroup", "words"];

/**
 * Two subgroups each multiply matrices of their own: from a buffer, from a workgroup array of the
 * same type and from one of vec4(u32), by rows and by columns. Every line in memory is padded.
 */
export function product(shape: Shape, sources = SOURCES): Case {
  const { m, n, k, input, accumulator, subgroupSize } = shape;
  const [In, Sum] = [input, accumulator].map((name) => TYPES[name as Element]);
  const stride = 16 * Math.ceil(Math.max(m, n, k) / 16) + 16;
  const size = Math.max(m, n, k) * stride;
  const routes = sources.flatMap((source) => {
    return [false, true].map((columnMajor) => ({ source, columnMajor }));
  });
  const least = input.startsWith("u") ? 0 : -3;
  const [x, c] = [noise(3 * size, 1, least), noise(2 * size, 7, least)];
  const wanted = routes.map(({ source, columnMajor }) => {
    const at = (row: number, column: number) => {
      return columnMajor ? column * stride + row : row * stride + column;
    };
    const values = times(2 * size, () => 0);
    for (const base of [0, size]) {
      for (let cell = 0; cell < m * n; cell++) {
        const [i, j] = [Math.floor(cell / n), cell % n];
        const terms = times(k, (l) => x[base + at(i, l)]! * x[base + size + at(l, j)]!);
        values[base + at(i, j)] = terms.reduce((sum, term) => sum + term, c[base + at(i, j)]!);
      }
    }
    return [`${source}, ${columnMajor ? "columns" : "rows"}, stride ${stride}`, values];
  });
  const multiply = kernel(
    {
      workgroupSize: 2 * subgroupSize,
      subgroupSize,
      unchecked: true,
      args: { x: read(In!), c: read(Sum!), out: readWrite(Sum!) },
      uses: { In: In!, Sum: Sum!, m, n, k, stride, size, routes },
    },
    (t, { x, c, out }, { In, Sum, m, n, k, stride, size, routes }) => {
      const A = t.cooperative.matrix(In, m, k, "a");
      const B = t.cooperative.matrix(In, k, n, "b");
      const C = t.cooperative.matrix(Sum, m, n, "accumulator");
      const wide = t.view(x, t.vec4(t.u32));
      const perWord = 16 / In.bytes;
      const workgroup = t.workgroupArray(In, 3 * size);
      const words = t.workgroupArray(t.vec4(t.u32), (3 * size) / perWord);
      for (const i of t.range(t.localIndex, workgroup.length, t.localCount)) workgroup[i] = x[i]!;
      for (const i of t.range(t.localIndex, words.length, t.localCount)) words[i] = wide[i]!;
      t.barrier();
      const base = t.subgroupId * size;
      routes.forEach(({ source, columnMajor }, route) => {
        const array = source === "buffer" ? x : source === "words" ? words : workgroup;
        const unit = source === "words" ? perWord : 1;
        const first = t.subgroupId * (size / unit);
        const a = t.cooperative.load(A, array, first, stride / unit, { columnMajor });
        const b = t.cooperative.load(B, array, first + size / unit, stride / unit, { columnMajor });
        const before = t.cooperative.load(C, c, base, stride, { columnMajor });
        const sum = t.cooperative.multiplyAdd(a, b, before);
        t.cooperative.store(sum, out, route * 2 * size + base, stride, { columnMajor });
      });
    },
  );
  const out = new ARRAYS[accumulator as Element](routes.length * 2 * size);
  return {
    name: `${m}x${n}x${k}, ${input} to ${accumulator}`,
    kernel: multiply,
    buffers: { x: encode(input, x), c: encode(accumulator, c), out },
    wanted: Object.fromEntries(wanted),
  };
}

/** The side of a square matrix, and the lanes of the one subgroup that holds it. */
export interface Tile {
  side: number;
  lanes: number;
}

const NVIDIA: Tile = { side: 16, lanes: 32 };

function oneSubgroup({ side, lanes }: Tile) {
  return { workgroupSize: lanes, subgroupSize: lanes, uses: { side, size: side * side } };
}

export function elementwise(tile: Tile): Case {
  const size = tile.side ** 2;
  const x = noise(2 * size, 3);
  const each = (change: (p: number, q: number) => number) => {
    return times(size, (at) => change(x[at]!, x[size + at]!));
  };
  const mixing = kernel(
    { ...oneSubgroup(tile), args: { x: read(f32), out: readWrite(f32) } },
    (t, { x, out }, { side, size }) => {
      const C = t.cooperative.matrix(t.f32, side, side, "accumulator");
      const Half = t.cooperative.matrix(t.f16, side, side, "accumulator");
      const [p, q] = [t.cooperative.load(C, x, 0, side), t.cooperative.load(C, x, size, side)];
      const results = [
        C(x[0]! + 5),
        p.add(q).sub(1).neg(),
        p.mul(q).div(4),
        p.map((element) => t.max(element, 0) + x[1]!),
        C(Half(p).add(Half(q))),
        x[2]! > 100 ? C() : q,
      ];
      results.forEach((result, index) => {
        t.cooperative.store(result, out, index * size, side);
      });
    },
  );
  return {
    name: "element by element",
    kernel: mixing,
    buffers: { x: encode("f32", x), out: new Float32Array(6 * size) },
    wanted: {
      fill: each(() => x[0]! + 5),
      "add, sub, neg": each((p, q) => 1 - p - q),
      "mul, div": each((p, q) => (p * q) / 4),
      map: each((p) => Math.max(p, 0) + x[1]!),
      convert: each((p, q) => p + q),
      select: each((_, q) => q),
    },
  };
}

/** Stores to workgroup memory: of the matrix's own type, of another, and through a view. */
export function stores(tile: Tile): Case {
  const { side } = tile;
  const x = noise(side * side, 5);
  const transposed = times(x.length, (at) => x[(at % side) * side + Math.floor(at / side)]!);
  const moving = kernel(
    { ...oneSubgroup(tile), args: { x: read(f16), out: readWrite(f16) } },
    (t, { x, out }, { side, size }) => {
      const C = t.cooperative.matrix(t.f16, side, side, "accumulator");
      const A = t.cooperative.matrix(t.f16, side, side, "a");
      const matrix = t.cooperative.load(C, x, 0, side);
      const plain = t.workgroupArray(t.f16, size);
      const words = t.workgroupArray(t.vec4(t.u32), size / 8);
      const viewed = t.workgroupArray(t.u32, size / 2);
      const view = t.view(viewed, t.vec4(t.u32));
      t.cooperative.store(matrix, plain, 0, side, { columnMajor: true });
      t.cooperative.store(matrix, words, 0, side / 8);
      t.cooperative.store(matrix, view, 0, side / 8, { columnMajor: true });
      t.barrier();
      for (const i of t.range(t.localIndex, size, t.localCount)) out[i] = plain[i]!;
      t.cooperative.store(t.cooperative.load(A, words, 0, side / 8), out, size, side);
      t.cooperative.store(t.cooperative.load(A, viewed, 0, side / 2), out, 2 * size, side);
    },
  );
  return {
    name: "stores to workgroup memory",
    kernel: moving,
    buffers: { x: encode("f16", x), out: new Uint16Array(3 * x.length) },
    wanted: { "f16, by columns": transposed, "vec4(u32)": x, "a view, by columns": transposed },
  };
}

export function copies(): Case {
  const x = times(200, (at) => at + 1);
  const copying = kernel(
    { workgroupSize: 64, args: { x: read(u32), out: readWrite(u32) } },
    (t, { x, out }) => {
      const i = t.localIndex;
      const [quads, pairs, singles] = t.range(3).map(() => t.workgroupArray(t.u32, 256));
      const vectors = t.workgroupArray(t.vec4(t.u32), 64);
      t.async.copy(quads!, 4 * i, x, 4 * i, { count: 4, valid: 150 - t.i32(4 * i) });
      t.async.commit();
      t.async.copy(vectors, i, t.view(x, t.vec4(t.u32)), i < 50 ? i : 1 << 27, { valid: i < 50 });
      t.async.commit();
      for (const at of t.range(2)) t.async.copy(pairs!, 128 * at + 2 * i, x, 2 * i, { count: 2 });
      for (const at of t.range(4)) t.async.copy(singles!, 4 * i + at, x, i + at);
      t.async.commit();
      t.async.wait(1);
      t.barrier();
      for (const at of t.range(4)) out[64 * at + i] = quads![64 * at + i]!;
      for (const at of t.range(4)) out[256 + 4 * (63 - i) + at] = vectors[63 - i]![at]!;
      t.async.wait();
      t.barrier();
      for (const at of t.range(4)) out[512 + 64 * at + i] = pairs![64 * at + i]!;
      for (const at of t.range(4)) out[768 + 64 * at + i] = singles![64 * at + i]!;
    },
  );
  return {
    name: "asynchronous copies",
    kernel: copying,
    buffers: { x: encode("u32", x), out: new Uint32Array(4 * 256) },
    wanted: {
      "16 bytes, partly valid": times(256, (at) => (at < 150 ? x[at]! : 0)),
      "a vector, valid or not": times(256, (at) => x[at] ?? 0),
      "8 bytes": times(256, (at) => x[at % 128]!),
      "4 bytes": times(256, (at) => x[(at >> 2) + (at % 4)]!),
    },
  };
}

/** A matmul in small: two stages of copies, and an array of sums that goes round a loop. */
export function pipeline(paddingBytes = 16, tile = NVIDIA): Case {
  const [depth, rows] = [48, 2 * tile.side];
  const x = noise(2 * rows * depth, 11);
  const multiply = kernel(
    {
      ...oneSubgroup(tile),
      unchecked: true,
      args: { x: read(f16), out: readWrite(f32) },
      uses: { side: tile.side, rows, depth, padding: paddingBytes / 16 },
    },
    (t, { x, out }, { side, rows, depth, padding }) => {
      const A = t.cooperative.matrix(t.f16, side, side, "a");
      const B = t.cooperative.matrix(t.f16, side, side, "b");
      const C = t.cooperative.matrix(t.f32, side, side, "accumulator");
      const [left, right] = t.range(2).map(() => t.workgroupArray(t.vec4(t.u32), padding + 192));
      const source = t.view(x, t.vec4(t.u32));
      const steps = t.idiv(x.length, 2 * rows * side);
      const fetch = (step: number) => {
        for (const row of t.range(t.localIndex, rows, t.localCount)) {
          for (const at of t.range(side / 4)) {
            const from = (rows * (at & 1) + row) * (depth / 8) + (side / 8) * step + (at >> 1);
            const to = padding + (step & 1) * 96 + 3 * row + (at >> 1);
            t.async.copy(at & 1 ? right! : left!, to, source, from, { valid: step < steps });
          }
        }
        t.async.commit();
      };
      const sums = t.range(4).map(() => C());
      fetch(t.u32(0));
      for (const step of t.range(steps)) {
        fetch(step + 1);
        t.async.wait(1);
        t.barrier();
        const starts = t.range(2).map((half) => padding + (step & 1) * 96 + half * 3 * side);
        for (const at of t.range(4)) {
          const a = t.cooperative.load(A, left!, starts[at >> 1]!, 3);
          const b = t.cooperative.load(B, right!, starts[at & 1]!, 3, { columnMajor: true });
          sums[at] = t.cooperative.multiplyAdd(a, b, sums[at]!);
        }
        t.barrier();
      }
      t.async.wait();
      sums.forEach((sum, at) => {
        t.cooperative.store(sum, out, ((at >> 1) * rows + (at & 1)) * side, rows);
      });
    },
  );
  const sums = times(rows * rows, (at) => {
    const [row, column] = [Math.floor(at / rows) * depth, (rows + (at % rows)) * depth];
    return times(depth, (l) => x[row + l]! * x[column + l]!).reduce((sum, term) => sum + term);
  });
  return {
    name: `a pipelined product in ${multiply.reflection.workgroupBytes} bytes`,
    kernel: multiply,
    buffers: { x: encode("f16", x), out: new Float32Array(sums.length) },
    wanted: { [`${rows} x ${rows}`]: sums },
  };
}

/** What a checked kernel does here is not specified, but it must go on and keep to its arrays. */
function strays(tile: Tile): Case {
  const straying = kernel(
    { ...oneSubgroup(tile), args: { x: read(u32), spoilt: readWrite(f16), out: readWrite(u32) } },
    (t, { x, spoilt, out }, { side, size }) => {
      const A = t.cooperative.matrix(t.f16, side, side, "a");
      const zeros = t.workgroupArray(t.f16, size, { zeroed: true });
      const words = t.workgroupArray(t.u32, 128);
      for (const at of t.range(0, x.length, 2)) {
        const [offset, stride] = [x[at]!, x[at + 1]!];
        t.cooperative.store(t.cooperative.load(A, zeros, offset, stride), spoilt, offset, stride);
        t.async.copy(words, offset + 4 * t.localIndex, x, stride, { count: 4 });
        t.async.commit();
        t.async.wait();
        t.barrier();
      }
      out[t.localIndex] = 1;
    },
  );
  const x = Uint32Array.of(3, 16, 0, 9, 8, 16, 2 ** 30, 16, 0, 2 ** 31, -8, -16);
  return {
    name: "misaligned and outside",
    kernel: straying,
    buffers: { x, spoilt: new Uint16Array(tile.side ** 2), out: new Uint32Array(tile.lanes) },
    wanted: { "the end": times(tile.lanes, () => 1) },
  };
}

export function shapeOf(m: number, n: number, k: number, input: string, sum: string): Shape {
  return { m, n, k, input, accumulator: sum, subgroupSize: 32 };
}

/** Every operation but the shapes of products, on f16 and f32 tiles that hardware may have. */
export function operations(tile = NVIDIA): Case[] {
  return [elementwise(tile), stores(tile), copies(), pipeline(16, tile), strays(tile)];
}

export async function runCase(device: Device, example: Case): Promise<void> {
  const entries = Object.entries(example.buffers).map(([name, data]) => {
    return [name, device.buffer(data, data instanceof Uint16Array ? { type: "f16" } : {})] as const;
  });
  await device.run(example.kernel, Object.fromEntries(entries), { groups: 1 });
  expectRight(example, await entries.at(-1)![1].read());
}
