/** Runs the suite outside vitest, as a build tool left it, and prints the outcome as JSON. */
import { isDeepStrictEqual } from "node:util";
import { open } from "heddle";
import { CASES, runCase } from "./run.js";

async function main() {
  const device = await open("sim");
  const failures: string[] = [];
  for (const item of CASES) {
    const results = await runCase(device, item).catch((error: Error) => error.message);
    if (isDeepStrictEqual(results, item.expected)) continue;
    failures.push(
      `${item.name}: ${typeof results === "string" ? results : Object.values(results)}`,
    );
  }
  device.close();
  console.log(JSON.stringify({ ran: CASES.length, failures }));
}

main();
