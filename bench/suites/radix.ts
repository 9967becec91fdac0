/** `sort` and `sortPairs`, with the algorithm that they choose, against CUB. */
import { type Device, sort, sortPairs } from "../../src/index.js";
import { generate } from "../cub/data.js";
import { againstCub, type Case, type Prepared } from "../cub/harness.js";
import type { Suite } from "../support/suite.js";

type Kind = "u32" | "u64" | "pairs";

async function prepare(device: Device, kind: Kind, n: number): Promise<Prepared> {
  const type = kind === "u64" ? "u64" : "u32";
  const [keys, sorted] = [await generate(device, type, n), device.buffer(n, { type })];
  if (kind !== "pairs") {
    return { run: () => sort(device, keys, { out: sorted }), inputs: [keys], outputs: [sorted] };
  }
  const values = await generate(device, "u32", n, "index");
  const out = { keys: sorted, values: device.buffer(n, { type: "u32" }) };
  return {
    run: () => sortPairs(device, keys, values, { out }),
    inputs: [keys, values],
    outputs: [out.keys, out.values],
  };
}

export function sortCase(kind: Kind, power: number): Case {
  const n = 2 ** power;
  const [keyBytes, valueBytes] = [kind === "u64" ? 8 : 4, kind === "pairs" ? 4 : 0];
  // A radix sort reads the keys to count them, then reads and writes everything for each key byte.
  const bytes = n * (keyBytes + 2 * keyBytes * (keyBytes + valueBytes));
  return {
    name: `sort ${kind === "pairs" ? "u32 pairs" : kind} 2^${power}`,
    peers: [`radix-${kind}:${n}`],
    target: 0.9,
    bytes,
    prepare: (device) => prepare(device, kind, n),
  };
}

function smallCase(kind: Kind, power: number): Case {
  const n = 2 ** power;
  return {
    ...sortCase(kind, power),
    peers: [`radix-${kind}:${n}`, `merge-${kind}:${n}`],
    group: "sort 2^10 to 2^18",
    target: 1,
    bytes: 2 * n * (kind === "u64" ? 8 : 4),
  };
}

export const suite: Suite = () => {
  const large = (["u32", "u64", "pairs"] as const).flatMap((kind) => {
    return [24, 28].map((power) => sortCase(kind, power));
  });
  const small = (["u32", "u64"] as const).flatMap((kind) => {
    return [10, 14, 16, 18].map((power) => smallCase(kind, power));
  });
  return againstCub([...large, ...small]);
};
