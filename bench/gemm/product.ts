/** A product of random matrices, and a check of every cell that is quick even at 4096^3. */
import { Float16Array } from "@petamoriken/float16";
import type { Device, DeviceBuffer, MatmulOptions } from "../../src/index.js";

export interface Size {
  readonly m: number;
  readonly n: number;
  readonly k: number;
}

const HALVES = Float32Array.from(new Float16Array(Uint16Array.from(Array(2 ** 16).keys()).buffer));

interface Matrix {
  readonly values: Float32Array;
  /** As the device takes them. */
  readonly stored: Float32Array | Uint16Array;
}

/** Between -1 and 1, with every bit of the fraction in use: a card is faster on simple data. */
function randomMatrix(type: "f32" | "f16", length: number, seed: number): Matrix {
  const values = new Float32Array(length);
  const bits = new Uint16Array(type === "f16" ? length : 0);
  let state = Math.imul(seed, 0x9e3779b1);
  for (let at = 0; at < length; at++) {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    if (type === "f16") bits[at] = (state & 0x8fff) + 0x2c00;
    values[at] = type === "f16" ? HALVES[bits[at]] : state / 2 ** 31;
  }
  return { values, stored: type === "f16" ? bits : values };
}

/** In float64. With `transposed`, the matrix is stored with a row for each element of the vector. */
function timesVector(matrix: Float32Array, vector: Float64Array, transposed = false): Float64Array {
  const result = new Float64Array(matrix.length / vector.length);
  const columns = transposed ? result.length : vector.length;
  for (let row = 0, start = 0; start < matrix.length; row++, start += columns) {
    if (transposed) {
      for (let at = 0; at < columns; at++) result[at] += matrix[start + at] * vector[row];
      continue;
    }
    let sum = 0;
    for (let at = 0; at < columns; at++) sum += matrix[start + at] * vector[at];
    result[row] = sum;
  }
  return result;
}

export class Product {
  readonly a: Matrix;
  readonly b: Matrix;
  readonly options: MatmulOptions;
  private readonly signs: Float64Array;
  private readonly rowSums: Float64Array;

  constructor(
    readonly type: "f32" | "f16",
    readonly size: Size,
    { transposeA = false, transposeB = false } = {},
  ) {
    const { m, n, k } = size;
    this.options = { m, n, k, transposeA, transposeB };
    this.a = randomMatrix(type, m * k, 1);
    this.b = randomMatrix(type, k * n, 2);
    this.signs = Float64Array.from(randomMatrix("f32", n, 3).values, (x) => (x < 0 ? -1 : 1));
    const inner = timesVector(this.b.values, this.signs, transposeB);
    this.rowSums = timesVector(this.a.values, inner, transposeA);
  }

  get name(): string {
    const { m, n, k } = this.size;
    return `${this.type} ${m === n && n === k ? `${m}^3` : `${m}x${n}x${k}`}`;
  }

  rate(ms: number): string {
    const { m, n, k } = this.size;
    const perSecond = (2 * m * n * k) / ms / 1e6;
    if (perSecond < 1000) return `${perSecond.toPrecision(3)} GFLOP/s`;
    return `${(perSecond / 1000).toPrecision(3)} TFLOP/s`;
  }

  /** The output starts as NaN, so that no cell can be skipped. */
  upload(device: Device): { a: DeviceBuffer; b: DeviceBuffer; out: DeviceBuffer<Float32Array> } {
    const { type, size } = this;
    return {
      a: device.buffer(this.a.stored, { type }),
      b: device.buffer(this.b.stored, { type }),
      out: device.buffer(new Float32Array(size.m * size.n).fill(Number.NaN)),
    };
  }

  /**
   * Freivalds's test: the result times a vector of signs must be A times B times that vector. The
   * margin is far above rounding, and about a tenth of a typical cell at n = 4096.
   */
  isRight(result: Float32Array): boolean {
    const margin = 2e-4 * Math.sqrt(this.size.n * this.size.k);
    const found = timesVector(result, this.signs);
    return this.rowSums.every((sum, row) => Math.abs(found[row] - sum) <= margin);
  }

  check(result: Float32Array, by: string): void {
    if (!this.isRight(result)) throw new Error(`the product by ${by} is wrong`);
  }
}
