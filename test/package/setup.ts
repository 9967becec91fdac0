/** One packed and installed package, and one browser, for the tests here and of the playground. */
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { chromium } from "playwright-core";
import type { TestProject } from "vitest/node";
import { projectRoot } from "../../scripts/tools.js";
import { CHROMIUM } from "../support/browser.js";
import { lacks } from "../support/needs.js";
import { exec, installInto } from "./install.js";

declare module "vitest" {
  interface ProvidedContext {
    /** A folder for the tests' own files. */
    scratch: string;
    /** An application that has installed the tarball, and nothing else. */
    app: string;
    browserEndpoint: string;
  }
}

/** This builds the checkout first, unless its dist/ is current. */
async function pack(scratch: string): Promise<string> {
  const args = ["pack", "--silent", "--pack-destination", scratch];
  const { stdout } = await exec("npm", args, { cwd: projectRoot });
  return join(scratch, stdout.trim());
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
