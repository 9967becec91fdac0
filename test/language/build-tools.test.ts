/** A kernel is read from the text that a build tool leaves, so the suite runs after each tool. */
import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { type BuildOptions, build } from "esbuild";
import { minify } from "terser";
import { afterAll, beforeAll, expect, test } from "vitest";
import { projectRoot } from "../../scripts/tools.js";
import { CASES } from "./suite/run.js";

const main = join(import.meta.dirname, "suite", "main.ts");
const tsc = join(projectRoot, "node_modules", ".bin", "tsc");
let scratch: string;

async function run(command: string, ...args: string[]): Promise<string> {
  const { stdout } = await promisify(execFile)(command, args, { cwd: projectRoot }).catch(
    (error) => {
      throw new Error(`${error.message}\n${error.stdout}`);
    },
  );
  return stdout;
}

async function expectToPass(...nodeArgs: string[]): Promise<void> {
  const outcome = JSON.parse(await run(process.execPath, ...nodeArgs));
  expect(outcome).toEqual({ ran: CASES.length, failures: [] });
}

function bundle(entry: string, outfile: string, options: BuildOptions) {
  return build({
    entryPoints: [entry],
    outfile,
    bundle: true,
    platform: "node",
    format: "esm",
    logLevel: "error",
    ...options,
  });
}

// A project of a user's, with Heddle installed in it. It lies here so that Heddle finds its own dependencies.
beforeAll(async () => {
  const cache = join(projectRoot, "node_modules", ".cache");
  mkdirSync(cache, { recursive: true });
  scratch = mkdtempSync(join(cache, "language-"));
  const installed = join(scratch, "node_modules", "heddle");
  const index = join(projectRoot, "src", "index.ts");
  await bundle(index, join(installed, "index.mjs"), { packages: "external" });
  await bundle(index, join(installed, "index.cjs"), {
    external: ["koffi"],
    format: "cjs",
    define: { "import.meta.url": "__filename" },
  });
  const exports = { import: "./index.mjs", require: "./index.cjs" };
  writeFileSync(join(installed, "package.json"), JSON.stringify({ exports }));
});

afterAll(() => rmSync(scratch, { recursive: true, force: true }));

test("tsc accepts the examples and the suite, and rejects wrong arguments", async () => {
  expect(await run(tsc, "-p", join(import.meta.dirname, "tsconfig.json"))).toBe("");
});

test.each([
  ["esnext", "module"],
  ["commonjs", "commonjs"],
])("tsc --module %s", async (module, type) => {
  const out = join(scratch, module);
  const flags = ["--ignoreConfig", "--noCheck", "--target", "es2020", "--module", module];
  await run(tsc, main, ...flags, "--rootDir", join(main, ".."), "--outDir", out);
  writeFileSync(join(out, "package.json"), JSON.stringify({ type }));
  await expectToPass(join(out, "main.js"));
});

test("tsx", () => expectToPass("--import", "tsx", main));

test.each([
  ["esbuild --minify", { minify: true }],
  ["esbuild --minify --keep-names", { minify: true, keepNames: true }],
])("%s", async (name, options) => {
  const out = join(scratch, `${name.length}.mjs`);
  await bundle(main, out, { external: ["heddle"], tsconfigRaw: {}, ...options });
  await expectToPass(out);
});

test("terser", async () => {
  const out = join(scratch, "terser.mjs");
  await bundle(main, out, { external: ["heddle"], tsconfigRaw: {} });
  const { code } = await minify(readFileSync(out, "utf8"), {
    module: true,
    compress: { passes: 3 },
  });
  writeFileSync(out, code);
  await expectToPass(out);
});

test("esbuild --minify, with Heddle in the bundle", async () => {
  const out = join(scratch, "whole.mjs");
  await bundle(main, out, { external: ["koffi"], minify: true });
  await expectToPass(out);
});
