/** `mergepath` and rows against CUB. */
import { sort, sortPairs } from "../../src/index.js";
import { generate } from "../cub/data.js";
import { againstCub, type Case } from "../cub/harness.js";
import type { Suite } from "../support/suite.js";

function mergeCase(power: number): Case {
  const n = 2 ** power;
  return {
    name: `mergepath u32 pairs 2^${power}`,
    peers: [`merge-pairs:${n}`],
    target: 0.9,
    // One pass for tiles of about 2^12 keys, and one for each doubling.
    bytes: 16 * n * (power - 11),
    prepare: async (device) => {
      const keys = await generate(device, "u32", n);
      const values = await generate(device, "u32", n, "index");
      const empty = () => device.buffer(n, { type: "u32" });
      const out = { keys: empty(), values: empty() };
      return {
        run: () => sortPairs(device, keys, values, { algorithm: "mergepath", out }),
        inputs: [keys, values],
        outputs: [out.keys, out.values],
      };
    },
  };
}

function rowsCase(rowLength: number): Case {
  const n = 2 ** 24;
  return {
    name: `sort u32 2^24, rows of ${rowLength}`,
    peers: [`segmented:${n}:${rowLength}`],
    target: 3,
    group: "rows",
    bytes: 8 * n,
    prepare: async (device) => {
      const [keys, out] = [await generate(device, "u32", n), device.buffer(n, { type: "u32" })];
      return { run: () => sort(device, keys, { rowLength, out }), inputs: [keys], outputs: [out] };
    },
  };
}

export const suite: Suite = () => {
  return againstCub([...[20, 24].map(mergeCase), ...[32, 256, 2048].map(rowsCase)]);
};
