/** The command is one script, which `src/cli/start.ts` runs. */
import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { type BuildOptions, build } from "esbuild";
import { projectRoot } from "../tools.js";
import { writeLicenses } from "./licenses.js";

const COMMON = {
  absWorkingDir: projectRoot,
  bundle: true,
  platform: "node",
  format: "cjs",
  target: "node20",
  mainFields: ["module", "main"],
  metafile: true,
} satisfies BuildOptions;

/** These find files of their own, so they cannot be bundled. */
const EXTERNAL = ["jiti", "koffi", "webgpu"];
/** A script that runs from cached bytecode cannot import for itself. */
const DYNAMIC_IMPORT = new RegExp(`\\bimport(?=\\("(node:\\w+|${EXTERNAL.join("|")})"\\))`, "g");

function escapeUnit(unit: string): string {
  return `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

/** Between them they take the commonest formats to the commonest targets. */
const REHEARSALS = [
  ["kernels/matmul.ts", "wgsl"],
  ["scale.spvasm", "cuda"],
  ["port-glsl/splitmix.comp", "msl"],
  ["prefix-sum/fixed.wgsl", "spvasm"],
  ["ripples.cl", "glsl"],
] as const;

/** Leaves bytecode beside the command, so that under this Node even its first run is quick. */
async function rehearse(outdir: string): Promise<void> {
  const env = { XDG_CACHE_HOME: join(outdir, "cache") };
  for (const [file, target] of REHEARSALS) {
    const args = ["compile", join(projectRoot, "examples", file), "--to", target];
    await promisify(execFile)(process.execPath, [join(outdir, "heddle.js"), ...args], { env });
  }
}

export async function buildCommand(outdir: string): Promise<void> {
  const program = await build({
    ...COMMON,
    entryPoints: ["src/cli/heddle.ts"],
    external: EXTERNAL,
    define: { "import.meta.url": "__url", __filename: "__url" },
    write: false,
  });
  const body = program.outputFiles[0]!.text.replace(DYNAMIC_IMPORT, "__import")
    // One character past ASCII, even in a comment, would double the size of the text in memory.
    .replace(/[\u0080-\uffff]/g, escapeUnit);
  const script = `(function (require, __url, __import) {\n${body}})\n`;
  const starter = await build({
    ...COMMON,
    entryPoints: ["src/cli/start.ts"],
    define: { BUNDLE_HASH: `"${createHash("sha256").update(script).digest("hex")}"` },
    outfile: join(outdir, "heddle.js"),
  });
  writeFileSync(join(outdir, "bundle.js"), script);
  // Node starts a CommonJS file sooner than an ES module.
  writeFileSync(join(outdir, "package.json"), '{ "type": "commonjs" }\n');
  writeLicenses(outdir, [starter.metafile, program.metafile]);
  await rehearse(outdir);
}
