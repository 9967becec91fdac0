/** `npx tsx bench/sort-chart.ts [FILE]` times u32 sorts on `cuda` and draws docs/sort-speed.svg. */
import { writeFileSync } from "node:fs";
import { toolEnvironment } from "../scripts/tools.js";
import { open } from "../src/index.js";
import { measure } from "./cub/harness.js";
import { type Peer, runPeers } from "./cub/peers.js";
import { sortCase } from "./suites/radix.js";
import { drawChart } from "./support/chart.js";

const POWERS = Array.from({ length: 19 }, (_, index) => 10 + index);

const peerOf = (name: "radix" | "merge", power: number): Peer => `${name}-u32:${2 ** power}`;

Object.assign(process.env, toolEnvironment());
const peers = await runPeers(POWERS.flatMap((n) => [peerOf("radix", n), peerOf("merge", n)]));
const device = await open("cuda");
const rows: Record<string, number>[] = [];
for (const power of POWERS) {
  const [radix, merge] = [peers.get(peerOf("radix", power))!, peers.get(peerOf("merge", power))!];
  const heddle = await measure(device, sortCase("u32", power), radix);
  rows.push({ power, heddle, radix: radix.ms, merge: merge.ms });
}
device.close();
console.log(
  "log2 of the length, then milliseconds for Heddle, CUB's radix sort and its merge sort",
);
for (const { power, heddle, radix, merge } of rows) {
  console.log(power, ...[heddle, radix, merge].map((ms) => ms.toPrecision(4)));
}

const speeds = (column: string): number[] => rows.map((row) => 2 ** row.power / row[column] / 1e6);
const svg = drawChart({
  title: `Sorting random u32 keys on an ${device.info.description.replace(/ \(.*/, "")}`,
  xLabel: "Keys",
  yLabel: "Billions of keys a second",
  powers: POWERS,
  series: [
    { name: "Heddle", color: "#0b62d6", values: speeds("heddle") },
    { name: "CUB radix sort", color: "#c2570c", values: speeds("radix") },
    { name: "CUB merge sort", color: "#6b7280", values: speeds("merge") },
  ],
});
writeFileSync(process.argv[2] ?? new URL("../docs/sort-speed.svg", import.meta.url), svg);
