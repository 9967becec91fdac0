/** `npm run bench [-- SUITE...]`: a suite is the file of that name here, which exports `suite`. */
import { toolEnvironment } from "../scripts/tools.js";
import type { Row, Suite } from "./suite.js";

const SUITES = [
  "gemm",
  "matmul",
  "launch",
  "cpu",
  "translate",
  "scan",
  "radix",
  "merge",
  "cpu-sort",
  "tir",
  "startup",
  "hotsort-cl",
  "check",
];

function format({ name, peer, oursMs, peerMs, target, note }: Row): string {
  const ratio = peerMs / oursMs;
  const verdict = target === undefined ? "" : `${ratio >= target ? "meets" : "MISSES"} ${target}x`;
  const times = `${oursMs.toPrecision(4)} ms against ${peerMs.toPrecision(4)} ms (${peer})`;
  const cells = [name.padEnd(40), `${ratio.toFixed(2)}x`.padStart(7), verdict.padEnd(12), times];
  return `  ${[...cells, note ?? ""].join("  ").trimEnd()}`;
}

Object.assign(process.env, toolEnvironment());
const chosen = process.argv.length > 2 ? process.argv.slice(2) : SUITES;
for (const name of chosen) {
  if (!SUITES.includes(name)) throw new Error(`the suites are ${SUITES.join(", ")}`);
  console.log(name);
  const { suite } = (await import(`./${name}.js`)) as { suite: Suite };
  for await (const row of suite()) console.log(typeof row === "string" ? `  ${row}` : format(row));
}
