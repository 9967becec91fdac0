/** One packed and installed package, and one browser, for the tests here and of the playground. */
import { existsSync, mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { chromium } from "playwright-core";
import type { TestProject } from "vitest/node";
import { projectRoot } from "../../scripts/tools.js";
import { CHROMIUM } from "../support/browser.js";
import { lacks } from "../support/needs.js";
import { copyCheckout, exec, installInto } from "./install.js";

declare module "vitest" {
  interface ProvidedContext {
    /** A folder for the tests' own files. */
    scratch: string;
    /** An application that has installed the tarball, and nothing else. */
    app: string;
    browserEndpoint: string;
  }
}

/** Packing builds, so it is done in a copy. In CI, `npm ci` has only just built the checkout. */
async function pack(scratch: string): Promise<string> {
  const isBuilt = process.env.CI && existsSync(join(projectRoot, "dist"));
  const cwd = isBuilt ? projectRoot : copyCheckout(join(scratch, "checkout"));
  if (!isBuilt) symlinkSync(join(projectRoot, "node_modules"), join(cwd, "node_modules"));
  const flags = ["--silent", "--pack-destination", scratch, `--ignore-scripts=${!!isBuilt}`];
  const { stdout } = await exec("npm", ["pack", ...flags], { cwd });
  return join(scratch, stdout.trim().split("\n").at(-1)!);
}

export default async function setup(project: TestProject) {
  project.provide("scratch", "");
  project.provide("app", "");
  if (lacks("npm")) return undefined;
  const scratch = mkdtempSync(join(tmpdir(), "heddle-package-"));
  const tarball = await pack(scratch);
  project.provide("scratch", scratch);
  project.provide("app", await installInto(join(scratch, "app"), tarball));

  const browser = lacks("chromium")
    ? undefined
    : await chromium.launchServer({ ...CHROMIUM, host: "127.0.0.1" });
  project.provide("browserEndpoint", browser?.wsEndpoint() ?? "");
  return async () => {
    await browser?.close();
    rmSync(scratch, { recursive: true });
  };
}
