/** Inputs and plain JavaScript references for the library's tests. */
import { expect } from "vitest";

export function randomWords(length: number, seed = 1): Uint32Array {
  const words = new Uint32Array(length);
  let state = Math.imul(seed, 0x9e3779b1) | 1;
  for (let at = 0; at < length; at++) {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    words[at] = state;
  }
  return words;
}

/** Composes maps `x => scale * x + offset` on 16 bits, held as two halves. It does not commute. */
const composeAffine = (first: number, second: number): number => {
  const scale = second >>> 16;
  const offset = ((first & 0xffff) * scale + (second & 0xffff)) & 0xffff;
  return (((first >>> 16) * scale) & 0xffff) * 0x10000 + offset;
};

export const AFFINE = {
  op: composeAffine,
  combine: composeAffine,
  identity: 0x10000,
  /** With odd scales, no element hides those before it. */
  values: (length: number, seed = 1) => randomWords(length, seed).map((word) => word | 0x10000),
};

/** As a call's options. */
export const ORDERED = { op: AFFINE.op, identity: AFFINE.identity };

export const ADD = { combine: (a, b) => (a + b) >>> 0, identity: 0 };

export function plainScan(values, { combine, identity }, inclusive = false) {
  const result = values.slice();
  let running = identity;
  for (let at = 0; at < values.length; at++) {
    if (!inclusive) result[at] = running;
    running = combine(running, values[at]);
    if (inclusive) result[at] = running;
  }
  return result;
}

/** As `toEqual` for typed arrays, bit for bit, but quick, and brief about a difference. */
export function expectSame(actual, expected): void {
  expect([actual.constructor, actual.length]).toEqual([expected.constructor, expected.length]);
  const [found, wanted] = [actual, expected].map(({ buffer, byteOffset, byteLength }) => {
    return Buffer.from(buffer, byteOffset, byteLength);
  });
  if (found.equals(wanted)) return;
  const byte = found.findIndex((value, index) => value !== wanted[index]);
  const at = Math.floor(byte / actual.BYTES_PER_ELEMENT);
  expect.fail(`element ${at} of ${actual.length} is ${actual[at]}, not ${expected[at]}`);
}
