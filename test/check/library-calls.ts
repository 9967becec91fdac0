/** Calls that between them launch every kernel of the library, on ragged sizes. */
import * as heddle from "../../src/index.js";
import { AFFINE, randomWords } from "../library/support.js";

const { argsort, compact, matmul, merge, reduce, scan, sort, sortPairs, topK } = heddle;

const floats = (length) => Float32Array.from(randomWords(length), (word) => word / 2 ** 20 - 2000);
const longs = (length) => new BigUint64Array(randomWords(2 * length).buffer);
const bytes = (length) => Uint8Array.from(randomWords(length));
const custom = { op: AFFINE.op, identity: AFFINE.identity };
const segments = (length) => Uint32Array.of(0, 3, 3, 70, length - 200, length);

/** Each takes a length that should span a few tiles. */
export const CALLS: Record<string, (device: heddle.Device, length: number) => Promise<unknown>> = {
  reduce: (device, n) => reduce(device, floats(n)),
  scan: (device, n) => scan(device, randomWords(n)),
  "scan by a function": (device, n) => scan(device, AFFINE.values(n), custom),
  compact: (device, n) => compact(device, bytes(n), (value) => value > 99),
  radix: (device, n) => sortPairs(device, bytes(n), randomWords(n), { algorithm: "radix" }),
  hotsort: (device, n) => sort(device, randomWords(n), { algorithm: "hotsort" }),
  mergepath: (device, n) => argsort(device, floats(n), { algorithm: "mergepath" }),
  merge: (device, n) => merge(device, floats(n).sort(), floats(301).sort()),
  "radix in segments": (device, n) => {
    return argsort(device, bytes(n), { algorithm: "radix", offsets: segments(n) });
  },
  "mergepath in segments": (device, n) => {
    const keys = device.buffer(bytes(n));
    const offsets = device.buffer(segments(n));
    return sort(device, keys, { algorithm: "mergepath", offsets, out: keys });
  },
  topK: (device) => topK(device, Uint16Array.from(randomWords(4099)), 37),
  matmul: (device) => matmul(device, floats(35 * 41), floats(41 * 37), { m: 35, n: 37, k: 41 }),
};

/** More types and options, for the long run. */
export const MORE_CALLS: typeof CALLS = {
  "reduce of u64": (device, n) => reduce(device, longs(n), { op: "max" }),
  "scan of u8": (device, n) => scan(device, bytes(n), { inclusive: true }),
  "scan of u64": (device, n) => scan(device, longs(n)),
  "compact by flags": (device, n) =>
    compact(
      device,
      longs(n),
      bytes(n).map((flag) => flag & 1),
    ),
  "radix of f32": (device, n) => sort(device, floats(n), { algorithm: "radix" }),
  "radix of u64": (device, n) => argsort(device, longs(n), { algorithm: "radix", bits: [8, 24] }),
  "hotsort of pairs": (device, n) =>
    sortPairs(device, longs(n), bytes(n), { algorithm: "hotsort" }),
  "hotsort in rows": (device) =>
    argsort(device, floats(700), { algorithm: "hotsort", rowLength: 35 }),
  "mergepath by a function": (device, n) =>
    sort(device, floats(n), { before: (a, b) => a * a < b * b }),
  "mergepath of pairs": (device, n) =>
    sortPairs(device, longs(n), bytes(n), { algorithm: "mergepath" }),
  "merge of pairs": (device, n) => {
    return merge(device, bytes(n).sort(), bytes(77).sort(), { values: [floats(n), floats(77)] });
  },
  "topK in rows": (device) => topK(device, floats(600), 5, { rowLength: 100 }),
  "a count on the device": async (device, n) => {
    const count = device.buffer(Uint32Array.of(n - 99));
    for (const algorithm of ["radix", "mergepath", "hotsort"] as const) {
      await sort(device, device.buffer(bytes(n)), { count, algorithm });
    }
    return (await scan(device, device.buffer(bytes(n)), { count })).read();
  },
};
