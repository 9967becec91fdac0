/** Runs one sorting algorithm on a job, and compares every bit with a stable sort in JavaScript. */
import { expect } from "vitest";
import { ARRAY_TYPES } from "../../src/devices/element-types.js";
import { withCall } from "../../src/library/common/call.js";
import { randomWords } from "./support.js";

const WORDS = { 1: Uint8Array, 2: Uint16Array, 4: Uint32Array, 8: BigUint64Array };

export function wordsOf(array) {
  return new WORDS[array.BYTES_PER_ELEMENT](array.buffer, array.byteOffset, array.length);
}

function halfValue(bits) {
  const [exponent, fraction] = [(bits >> 10) & 31, bits & 1023];
  const finite = exponent === 0 ? fraction / 2 ** 24 : (1024 + fraction) * 2 ** (exponent - 25);
  const special = fraction === 0 ? Infinity : NaN;
  return (bits >> 15 ? -1 : 1) * (exponent === 31 ? special : finite);
}

/** Random bits, with repeats, and with both zeros, both infinities, NaNs and the extremes. */
export function awkwardKeys(type, length, seed = 1) {
  const ArrayType = ARRAY_TYPES[type];
  const bytes = ArrayType.BYTES_PER_ELEMENT;
  const keys = new ArrayType(randomWords(2 * length, seed).buffer, 0, length).slice();
  const words = wordsOf(keys);
  const sign = 1n << BigInt(8 * bytes - 1);
  const infinity = sign - (1n << BigInt({ 1: 3, 2: 10, 4: 23, 8: 52 }[bytes]));
  const quiet = infinity | (infinity >> 1n);
  const positive = [0n, 1n, infinity, infinity + 1n, quiet, quiet + 5n, sign - 1n];
  const special = positive.flatMap((bits) => [bits, bits | sign]);
  for (const [at, choice] of randomWords(length, seed + 99).entries()) {
    const bits = special[(choice >>> 8) % special.length];
    if (choice % 4 === 0) words[at] = bytes === 8 ? bits : Number(bits);
    if (choice % 4 === 1) words[at] = words[(choice >>> 8) % (at + 1)];
  }
  return keys;
}

function naturally(a, b) {
  if (Number.isNaN(a) || Number.isNaN(b)) return !Number.isNaN(a);
  return a < b || (Object.is(a, -0) && Object.is(b, 0));
}

/** The positions from `start` up to `end`, in sorted order. */
export function stableOrder(keys, type, options, start = 0, end = keys.length) {
  const { before = naturally, descending } = options;
  const numbers = type === "f16" ? Array.from(keys, halfValue) : keys;
  const compare = (i, j) => before(numbers[j], numbers[i]) - before(numbers[i], numbers[j]);
  const positions = Array.from({ length: end - start }, (_, at) => start + at);
  return positions.sort((i, j) => (descending ? compare(j, i) : compare(i, j)));
}

export function expectSameBits(actual, expected, label) {
  const [found, wanted] = [wordsOf(actual), wordsOf(expected)];
  expect(found.length, label).toBe(wanted.length);
  const at = wanted.findIndex((word, index) => word !== found[index]);
  expect(at < 0 ? "same" : `${found[at]} for ${wanted[at]} at ${at}`, label).toBe("same");
}

function runsOf({ length, rowLength, offsets, count, unseen }, device) {
  if (rowLength) {
    const rowCount = length / rowLength;
    const borders = Array.from({ length: rowCount + 1 }, (_, row) => row * rowLength);
    return { runs: { kind: "rows", rowLength, rowCount }, borders };
  }
  if (!offsets) return { runs: { kind: "whole" }, borders: [0, Math.min(count ?? length, length)] };
  const seen = offsets.reduce((most, end, at) => Math.max(most, end - (offsets[at - 1] ?? end)), 0);
  const runs = {
    kind: "segments",
    offsets: device.buffer(Uint32Array.from(offsets)),
    segmentCount: offsets.length - 1,
    longest: unseen ? length : seen,
  };
  return { runs, borders: offsets };
}

/**
 * `values` is a type or "indices". `unseen` offsets are as if only on the device. With `verify: false`
 * the result is not looked at.
 */
export async function checkSort(device, algorithm, options) {
  const { type = "u32", length, values: valueType, count, inPlace, keyless, seed } = options;
  const keys = options.keys ?? awkwardKeys(type, length, seed);
  const moved = valueType && valueType !== "indices";
  const values = valueType && awkwardKeys(moved ? valueType : "u32", length, 7);
  const upload = (array, as) => array && device.buffer(array, { type: as });
  const [keysIn, valuesIn] = [upload(keys, type), upload(values, moved ? valueType : "u32")];
  const expected = [keys, values].map(
    (array) => array && (inPlace ? array.slice() : array.toReversed()),
  );
  const outKeys = inPlace ? keysIn : upload(expected[0], type);
  const outValues = inPlace ? valuesIn : upload(expected[1], valuesIn?.type);
  if (!inPlace) {
    expected[0] = await outKeys.read();
    expected[1] = await outValues?.read();
  }
  const { runs, borders } = runsOf(options, device);
  const counter = count === undefined ? undefined : device.buffer(Uint32Array.of(count));
  await withCall("sort", device, (call) => {
    return algorithm({
      call,
      extent: call.extent(counter, length),
      runs,
      keys: keysIn,
      values: moved ? valuesIn : valueType,
      outKeys: keyless ? undefined : outKeys,
      outValues,
      descending: options.descending ?? false,
      before: options.before,
    });
  });
  const found = [await outKeys.read(), await outValues?.read(), await keysIn.read()];
  for (const buffer of [keysIn, valuesIn, outKeys, outValues, counter]) buffer?.destroy();
  if (options.verify === false) return;

  const [keyWords, valueWords] = [keys, values].map((array) => array && wordsOf(array));
  const [wantedKeys, wantedValues] = expected.map((array) => array && wordsOf(array));
  for (let run = 0; run + 1 < borders.length; run++) {
    const start = borders[run];
    for (const [rank, from] of stableOrder(
      keys,
      type,
      options,
      start,
      borders[run + 1],
    ).entries()) {
      if (!keyless) wantedKeys[start + rank] = keyWords[from];
      if (values) wantedValues[start + rank] = moved ? valueWords[from] : from - start;
    }
  }
  const label = JSON.stringify({ ...options, keys: undefined, offsets: options.offsets?.length });
  expectSameBits(found[0], expected[0], `keys of ${label}`);
  if (values) expectSameBits(found[1], expected[1], `values of ${label}`);
  if (!inPlace) expectSameBits(found[2], keys, `input of ${label}`);
}

/** Offsets for segments whose lengths are drawn from `lengths`. */
export function drawOffsets(lengths, segments, seed = 1, first = 0) {
  const offsets = [first];
  for (const word of randomWords(segments, seed)) {
    offsets.push(offsets.at(-1) + lengths[(word >>> 8) % lengths.length]);
  }
  return offsets;
}
