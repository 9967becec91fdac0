/** `reduce`, `scan` and `compact` of u32 against CUB. */
import { compact, type Device, reduce, scan } from "../../src/index.js";
import { generate } from "../cub/data.js";
import { againstCub, type Case, type Prepared } from "../cub/harness.js";
import type { Suite } from "../support/suite.js";

async function prepareCompact(device: Device, n: number, flagged: boolean): Promise<Prepared> {
  const x = await generate(device, "u32", n);
  const flags = flagged ? await generate(device, "u32", n, "odd") : undefined;
  const [out, outCount] = [n, 1].map((length) => device.buffer(length, { type: "u32" }));
  const keep = flags ?? ((value: number) => (value & 1) === 1);
  return {
    run: () => compact(device, x, keep, { out, outCount }),
    inputs: flags ? [x, flags] : [x],
    outputs: [out, outCount],
    written: async () => (await outCount.read())[0],
  };
}

function casesOf(power: number): Case[] {
  const n = 2 ** power;
  return [
    {
      name: `reduce u32 2^${power}`,
      peers: [`reduce:${n}`],
      target: 0.95,
      bytes: 4 * n,
      prepare: async (device) => {
        const [x, out] = [await generate(device, "u32", n), device.buffer(1, { type: "u32" })];
        return { run: () => reduce(device, x, { out }), inputs: [x], outputs: [out] };
      },
    },
    {
      name: `scan u32 2^${power}`,
      peers: [`scan:${n}`],
      target: 0.95,
      bytes: 8 * n,
      prepare: async (device) => {
        const [x, out] = [await generate(device, "u32", n), device.buffer(n, { type: "u32" })];
        return { run: () => scan(device, x, { out }), inputs: [x], outputs: [out] };
      },
    },
    {
      name: `compact u32 2^${power}, predicate`,
      peers: [`select:${n}`],
      target: 0.9,
      bytes: 6 * n,
      prepare: (device) => prepareCompact(device, n, false),
    },
    {
      name: `compact u32 2^${power}, flags`,
      peers: [`select-flags:${n}`],
      target: 0.9,
      bytes: 10 * n,
      prepare: (device) => prepareCompact(device, n, true),
    },
  ];
}

export const suite: Suite = () => againstCub([24, 28].flatMap(casesOf));
