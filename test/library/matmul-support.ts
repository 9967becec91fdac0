/** Products whose sums are exact in f32, so that one missing or repeated term shows. */
import { Float16Array } from "@petamoriken/float16";
import { expect } from "vitest";
import { matmul } from "../../src/index.js";
import { withCall } from "../../src/library/common/call.js";
import { multiplyBy } from "../../src/library/device/matmul/plan.js";
import { randomWords } from "./support.js";

export const LAYOUTS = [false, true].flatMap((transposeA) => {
  return [false, true].map((transposeB) => ({ transposeA, transposeB }));
});

export const UNIT = { m: 16, n: 16, k: 16, subgroupSize: 32 };

export function stored(type, values: Float32Array) {
  return type === "f16" ? new Uint16Array(new Float16Array(values).buffer) : values;
}

/** Eighths from -1 to 7/8, as f32 and as `type`, with `spare` NaNs after them. */
function eighths(type, length: number, seed: number, spare: number) {
  const levels = Float32Array.from({ length: 16 }, (_, level) => level / 8 - 1);
  const encoded = stored(type, Float32Array.of(...levels, Number.NaN));
  const values = new Float32Array(length);
  const data = new (encoded.constructor as Float32ArrayConstructor)(length + spare);
  data.fill(encoded[16]);
  randomWords(length, seed).forEach((word, at) => {
    values[at] = levels[word >>> 28];
    data[at] = encoded[word >>> 28];
  });
  return { values, data };
}

export function problemOf({ batch = 1, ...rest }) {
  const counts = Array.isArray(batch) ? batch : [batch, batch];
  const products = Math.max(...counts);
  const repeats = { repeatA: products / counts[0], repeatB: products / counts[1] };
  return {
    type: "f32",
    transposeA: false,
    transposeB: false,
    ...rest,
    batch: products,
    ...repeats,
  };
}

/** One cell in float64, and the sum of its terms' magnitudes. */
export function referenceCell(problem, a, b, cell: number): [sum: number, magnitude: number] {
  const { m, n, k, transposeA, transposeB, repeatA, repeatB } = problem;
  const [product, row, column] = [Math.floor(cell / (m * n)), Math.floor(cell / n) % m, cell % n];
  const startA = Math.floor(product / repeatA) * m * k + (transposeA ? row : row * k);
  const startB = Math.floor(product / repeatB) * n * k + (transposeB ? column * k : column);
  const [stepA, stepB] = [transposeA ? m : 1, transposeB ? 1 : n];
  let [sum, magnitude] = [0, 0];
  for (let at = 0; at < k; at++) {
    const term = a[startA + at * stepA] * b[startB + at * stepB];
    sum += term;
    magnitude += Math.abs(term);
  }
  return [sum, magnitude];
}

export function inputsOf(problem, spare = 0) {
  const { type, m, n, k, batch, repeatA, repeatB } = problem;
  return [
    eighths(type, (batch / repeatA) * m * k, 1, spare),
    eighths(type, (batch / repeatB) * n * k, 2, spare),
  ];
}

const MOST_TERMS = 2 ** 24;

/**
 * Through `matmul`, or by the method that `methodOf` gives. NaNs follow the inputs and fill the
 * output. Of a large product it compares a sample of the cells, and sees that all were written.
 */
export async function expectExact(device, options, { methodOf, spare = 16 } = {}): Promise<void> {
  const problem = problemOf(options);
  const { type, batch, m, n, k } = problem;
  const cells = batch * m * n;
  const inputs = inputsOf(problem, spare);
  const [a, b] = inputs.map(({ data }) => device.buffer(data, { type }));
  const c = device.buffer(new Float32Array(cells + 16).fill(Number.NaN));
  if (methodOf) {
    await withCall("test", device, (call) =>
      multiplyBy(call, methodOf(problem), problem, { a, b, c }),
    );
  } else await matmul(device, a, b, { ...options, out: c });
  const result = await c.read();
  for (const buffer of [a, b, c]) buffer.destroy();

  const name = JSON.stringify(options);
  expect(result.findIndex(Number.isNaN), `the first NaN of ${name}`).toBe(cells);
  expect(result.subarray(cells).every(Number.isNaN), `what follows ${name}`).toBe(true);
  const step = cells * k > MOST_TERMS ? Math.ceil((cells * k) / MOST_TERMS) * 6 + 1 : 1;
  for (let cell = cells - 1; cell >= 0; cell -= step) {
    const [sum] = referenceCell(problem, inputs[0].values, inputs[1].values, cell);
    if (result[cell] !== sum) expect.fail(`cell ${cell} of ${name} is ${result[cell]}, not ${sum}`);
  }
}
