/** `npm run build`: the library with its types, the command and the playground, all into dist/. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { projectRoot } from "../tools.js";
import { buildCommand } from "./command.js";
import { buildPlayground } from "./playground.js";
import { stampOfSources } from "./stamp.js";

/** One file for each source file, so that an application's bundler takes only what it uses. */
async function buildLibrary(): Promise<void> {
  const compiler = join(projectRoot, "node_modules", "typescript", "bin", "tsc");
  const args = [compiler, "-p", join(projectRoot, "tsconfig.build.json"), "--singleThreaded"];
  const [status] = await once(spawn(process.execPath, args, { stdio: "inherit" }), "exit");
  if (status !== 0) throw new Error("tsc failed");
}

/** Node takes several times as long over hundreds of files. Each device still loads on demand. */
async function buildLibraryForNode(outdir: string): Promise<void> {
  await build({
    absWorkingDir: projectRoot,
    entryPoints: ["src/index.ts"],
    outdir,
    bundle: true,
    splitting: true,
    packages: "external",
    platform: "node",
    format: "esm",
    target: "node20",
  });
}

const dist = join(projectRoot, "dist");
const stampPath = join(dist, ".stamp");
const stamp = stampOfSources();
// npm prepares a package whenever it installs or packs it, and twice for a git URL.
const isCurrent = existsSync(stampPath) && readFileSync(stampPath, "utf8") === stamp;
if (!(isCurrent && process.argv.includes("--if-changed"))) {
  rmSync(dist, { recursive: true, force: true });
  await Promise.all([
    buildLibrary(),
    buildLibraryForNode(join(dist, "node")),
    buildCommand(join(dist, "cli")),
    buildPlayground(join(dist, "playground")),
  ]);
  writeFileSync(stampPath, stamp);
}
