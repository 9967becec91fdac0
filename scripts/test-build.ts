/**
 * The tests run `src` as plain ES modules, which Node loads itself. Under vitest's own loader every
 * use of an import is a call of a getter, and the compiler is slower for it.
 */
import { join, resolve } from "node:path";
import { build } from "esbuild";
import type { Plugin } from "vite";
import { projectRoot } from "./tools.js";

const sourceRoot = join(projectRoot, "src");
export const builtRoot = join(projectRoot, ".built");

export const importBuilt: Plugin = {
  name: "import-built",
  enforce: "pre",
  resolveId(id, importer): string | undefined {
    if (id === "heddle") return join(builtRoot, "index.js");
    const path = resolve(importer ?? projectRoot, "..", id);
    return path.startsWith(sourceRoot) ? builtRoot + path.slice(sourceRoot.length) : undefined;
  },
};

/** vitest's global setup. */
export async function setup(): Promise<void> {
  await build({
    absWorkingDir: projectRoot,
    entryPoints: ["src/**/*.ts"],
    outdir: builtRoot,
    target: "node20",
    sourcemap: "inline",
  });
}
