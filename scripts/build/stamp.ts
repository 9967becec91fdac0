import { createHash } from "node:crypto";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { projectRoot } from "../tools.js";

const FOLDERS = ["src", "playground", "examples", "scripts"];
const FILES = ["package.json", "package-lock.json", "tsconfig.json", "tsconfig.build.json"];

/** A hash of all that the build reads. */
export function stampOfSources(): string {
  const inFolders = FOLDERS.flatMap((folder) => {
    const names = readdirSync(join(projectRoot, folder), { recursive: true, encoding: "utf8" });
    return names.map((name) => join(folder, name));
  });
  const hash = createHash("sha256");
  for (const name of [...FILES, ...inFolders.sort()]) {
    const path = join(projectRoot, name);
    if (statSync(path).isFile()) hash.update(`${name}\0`).update(readFileSync(path));
  }
  return hash.digest("hex");
}
