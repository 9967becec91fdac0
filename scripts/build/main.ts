/** `npm run build`: the library with its types, the command and the playground, all into dist/. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { projectRoot } from "../tools.js";
import { buildCommand } from "./command.js";
import { buildPlayground } from "./playground.js";

/** One file for each source file, so that an application's bundler takes only what it uses. */
async function buildLibrary(): Promise<void> {
  const compiler = join(projectRoot, "node_modules", "typescript", "bin", "tsc");
  const args = [compiler, "-p", join(projectRoot, "tsconfig.build.json")];
  const [status] = await once(spawn(process.execPath, args, { stdio: "inherit" }), "exit");
  if (status !== 0) process.exitCode = 1;
}

const dist = join(projectRoot, "dist");
rmSync(dist, { recursive: true, force: true });
await Promise.all([
  buildLibrary(),
  buildCommand(join(dist, "cli")),
  buildPlayground(join(dist, "playground")),
]);
