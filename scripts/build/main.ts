/** `npm run build`: the library with its types, the command and the playground, all into dist/. */
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { projectRoot } from "../tools.js";
import { buildCommand } from "./command.js";
import { buildLibrary, buildLibraryForNode } from "./library.js";
import { buildPlayground } from "./playground.js";
import { stampOfSources } from "./stamp.js";

const dist = join(projectRoot, "dist");
const stampPath = join(dist, ".stamp");
const stamp = stampOfSources();
// npm prepares a package whenever it installs or packs it, and twice for a git URL.
const isCurrent = existsSync(stampPath) && readFileSync(stampPath, "utf8") === stamp;
if (!(isCurrent && process.argv.includes("--if-changed"))) {
  rmSync(dist, { recursive: true, force: true });
  await Promise.all([
    buildLibrary(dist),
    buildLibraryForNode(join(dist, "node")),
    buildCommand(join(dist, "cli")),
    buildPlayground(join(dist, "playground")),
  ]);
  writeFileSync(stampPath, stamp);
}
