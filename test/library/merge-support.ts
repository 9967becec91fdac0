/** Runs one sorting algorithm on a job, and compares every bit with a stable sort in JavaScript. */
import { withCall } from "../../src/library/common/call.js";
import { bitsOf, expectSameBits, makeKeys, referenceOrder } from "./sort-support.js";
import { randomWords } from "./support.js";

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

/** `values` is a type or "indices". `unseen` offsets are as if only on the device. */
export async function checkSort(device, algorithm, options) {
  const { type = "u32", length, count, inPlace, keyless, descending = false, before } = options;
  const isIndexed = options.values === "indices";
  const valueType = isIndexed ? "u32" : options.values;
  const keys = options.keys ?? makeKeys(type, length, "edges");
  const values = valueType && makeKeys(valueType, length, "edges", 7);
  const upload = (array, as) => array && device.buffer(array, { type: as });
  const [keysIn, valuesIn] = [upload(keys, type), upload(values, valueType)];

  // What the outputs hold at first must stay wherever no run lies.
  const wantedKeys = inPlace ? keys.slice() : makeKeys(type, length, "random", 8);
  const wantedValues = values && (inPlace ? values.slice() : makeKeys(valueType, length));
  const outKeys = inPlace ? keysIn : upload(wantedKeys, type);
  const outValues = inPlace ? valuesIn : upload(wantedValues, valueType);
  const { runs, borders } = runsOf(options, device);
  const counter = count === undefined ? undefined : device.buffer(Uint32Array.of(count));
  await withCall("sort", device, (call) => {
    const inputs = { keys: keysIn, values: isIndexed ? "indices" : valuesIn };
    const outputs = { outKeys: keyless ? undefined : outKeys, outValues };
    const extent = call.extent(counter, length);
    return algorithm({ call, extent, runs, ...inputs, ...outputs, descending, before });
  });

  const { order, indices } = referenceOrder(keys, { type, descending, before, offsets: borders });
  const place = (from, to) => {
    const [source, target] = [bitsOf(from), bitsOf(to)];
    for (const [rank, at] of order.entries()) target[borders[0] + rank] = source[at];
  };
  if (!keyless) place(keys, wantedKeys);
  if (isIndexed) wantedValues.set(indices, borders[0]);
  else if (values) place(values, wantedValues);

  const label = JSON.stringify({ ...options, keys: undefined, offsets: options.offsets?.length });
  expectSameBits(await outKeys.read(), wantedKeys, `keys of ${label}`);
  if (values) expectSameBits(await outValues.read(), wantedValues, `values of ${label}`);
  if (!inPlace) expectSameBits(await keysIn.read(), keys, `input of ${label}`);
}

/** Offsets for segments whose lengths are drawn from `lengths`. */
export function drawOffsets(lengths, segments, seed = 1, first = 0) {
  const offsets = [first];
  for (const word of randomWords(segments, seed)) {
    offsets.push(offsets.at(-1) + lengths[(word >>> 8) % lengths.length]);
  }
  return offsets;
}
