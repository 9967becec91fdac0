/** `npm run bench [-- SUITE...]`: a suite is the file of that name in suites/, which exports `suite`. */
import { readdirSync } from "node:fs";
import { parse } from "node:path";
import { Argument, Command } from "commander";
import { toolEnvironment } from "../scripts/tools.js";
import type { Row, Suite } from "./support/suite.js";

const SUITES = readdirSync(new URL("suites", import.meta.url)).map((file) => parse(file).name);

function format({ name, peer, oursMs, peerMs, target, note }: Row): string {
  const ratio = peerMs / oursMs;
  const verdict = target === undefined ? "" : `${ratio >= target ? "meets" : "MISSES"} ${target}x`;
  const times = `${oursMs.toPrecision(4)} ms against ${peerMs.toPrecision(4)} ms (${peer})`;
  const cells = [name.padEnd(40), `${ratio.toFixed(2)}x`.padStart(7), verdict.padEnd(12), times];
  return `  ${[...cells, note ?? ""].join("  ").trimEnd()}`;
}

Object.assign(process.env, toolEnvironment());
const { args } = new Command("npm run bench --")
  .addArgument(new Argument("[suites...]").choices(SUITES))
  .parse();
for (const name of args.length > 0 ? args : SUITES) {
  console.log(name);
  const { suite } = (await import(`./suites/${name}.js`)) as { suite: Suite };
  for await (const row of suite()) console.log(typeof row === "string" ? `  ${row}` : format(row));
}
