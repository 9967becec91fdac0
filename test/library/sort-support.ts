/** Keys to sort, and a reference that knows nothing of how the library encodes them. */
import { expect } from "vitest";
import { ARRAY_TYPES } from "../../src/devices/element-types.js";
import { argsort, sort, sortPairs, topK } from "../../src/index.js";
import { randomWords } from "./support.js";

export const KEY_TYPES = ["u32", "i32", "f32", "u64", "i64", "f64", "f16"] as const;
export const PATTERNS = ["random", "sorted", "reversed", "constant", "few", "edges"] as const;

function halfValue(bits: number): number {
  const [exponent, fraction] = [(bits >> 10) & 31, bits & 1023];
  const sign = bits & 0x8000 ? -1 : 1;
  if (exponent === 31) return fraction ? Number.NaN : sign * Infinity;
  return sign * (exponent ? (1024 + fraction) * 2 ** (exponent - 25) : fraction * 2 ** -24);
}

function compareKeys(a, b): number {
  if (Number.isNaN(a) || Number.isNaN(b)) return Number(Number.isNaN(a)) - Number(Number.isNaN(b));
  if (a === b) return Number(Object.is(b, -0)) - Number(Object.is(a, -0));
  return a < b ? -1 : 1;
}

/** The same memory as unsigned integers, so that NaNs compare by their bits. */
export function bitsOf(array) {
  const Words = ARRAY_TYPES[`u${8 * array.BYTES_PER_ELEMENT}`];
  return new Words(array.buffer, array.byteOffset, array.length);
}

export function gather(array, order: ArrayLike<number>) {
  const result = new array.constructor(order.length);
  const [from, to] = [bitsOf(array), bitsOf(result)];
  for (let at = 0; at < order.length; at++) to[at] = from[order[at]];
  return result;
}

/** Zeros, extremes, infinities and NaNs of both signs, whichever type the bits are read as. */
function edgeBits(width: number): bigint[] {
  const sign = 1n << BigInt(width - 1);
  const infinity = sign - (1n << BigInt({ 8: 3, 16: 10, 32: 23, 64: 52 }[width]));
  const positive = [0n, 1n, infinity - 1n, infinity, infinity + 1n, infinity + 5n, sign - 1n];
  return [...positive, ...positive.map((bits) => bits | sign)];
}

export function makeKeys(type: string, length: number, pattern = "random", seed = 1) {
  const keys = new ARRAY_TYPES[type](randomWords(2 * length, seed).buffer, 0, length).slice();
  const picks = randomWords(length, seed + 1);
  if (pattern === "random") return keys;
  if (pattern === "constant") return gather(keys, new Uint32Array(length));
  if (pattern === "few") {
    return gather(
      keys,
      picks.map((pick) => pick % Math.min(length, 5)),
    );
  }
  if (pattern !== "edges") {
    return gather(keys, referenceOrder(keys, { type, descending: pattern === "reversed" }).order);
  }
  const width = 8 * keys.BYTES_PER_ELEMENT;
  const [edges, bits] = [edgeBits(width), bitsOf(keys)];
  for (const [at, pick] of picks.entries()) {
    const edge = edges[pick % (edges.length + 6)];
    if (edge !== undefined) bits[at] = width === 64 ? edge : Number(edge);
  }
  return keys;
}

/** `order` counts from the array's start, and `indices` from each run's. */
export function referenceOrder(keys, options) {
  const { type, descending, rowLength = keys.length, bits, before, k } = options;
  let values = type === "f16" ? Array.from(keys, halfValue) : keys;
  if (bits) {
    const bias = type[0] === "i" ? 1n << BigInt(8 * keys.BYTES_PER_ELEMENT - 1) : 0n;
    const field = (key) => BigInt.asUintN(bits[1], BigInt(key) + bias) >> BigInt(bits[0]);
    values = Array.from(keys, field);
  }
  const compare = before ? (a, b) => Number(before(b, a)) - Number(before(a, b)) : compareKeys;
  const rowCount = keys.length && keys.length / rowLength;
  const offsets = options.offsets ?? Array.from({ length: rowCount + 1 }, (_, i) => i * rowLength);
  const [order, indices]: number[][] = [[], []];
  for (let run = 0; run + 1 < offsets.length; run++) {
    const start = offsets[run];
    const own = Array.from({ length: offsets[run + 1] - start }, (_, index) => index);
    own.sort((a, b) => (descending ? -1 : 1) * compare(values[start + a], values[start + b]));
    for (const index of own.slice(0, k)) {
      order.push(start + index);
      indices.push(index);
    }
  }
  return { order, indices: Uint32Array.from(indices) };
}

export function expectSameBits(actual, expected, label: string): void {
  expect([actual.constructor, actual.length], label).toEqual([
    expected.constructor,
    expected.length,
  ]);
  const [found, wanted] = [bitsOf(actual), bitsOf(expected)];
  const at = found.findIndex((bits, index) => bits !== wanted[index]);
  if (at >= 0) expect(found[at], `${label}, at ${at} of ${found.length}`).toBe(wanted[at]);
}

/** Makes one call and checks it. `call` is "sort", "argsort", "topK", or the type of pairs' values. */
export async function expectSorted(
  device,
  call: string,
  keys,
  { k, ...options }: Record<string, unknown> = {},
) {
  const label = `${call} of ${keys.length} ${JSON.stringify({ ...options, offsets: undefined, k })}`;
  const { order, indices } = referenceOrder(keys, { descending: call === "topK", k, ...options });
  const sorted = gather(keys, order);
  if (call === "sort") return expectSameBits(await sort(device, keys, options), sorted, label);
  if (call === "argsort") {
    return expectSameBits(await argsort(device, keys, options), indices, label);
  }
  if (call === "topK") {
    const top = await topK(device, keys, k, options);
    expectSameBits(top.keys, sorted, label);
    return expectSameBits(top.indices, indices, label);
  }
  const values = makeKeys(call, keys.length, "random", 99);
  const pairs = await sortPairs(device, keys, values, options);
  expectSameBits(pairs.keys, sorted, label);
  expectSameBits(pairs.values, gather(values, order), label);
}
