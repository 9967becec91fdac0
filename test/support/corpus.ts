/** The corpus's SPIR-V modules, and what the reference tools make of each. */
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { projectRoot, sharedRoot, toolPaths } from "../../scripts/tools.js";

export const SUITES = ["spvasm", "glslang-dis", "glsl"] as const;
export type Suite = (typeof SUITES)[number];

export interface CorpusModule {
  readonly suite: Suite;
  readonly name: string;
  readonly path: string;
  /** The options with which spirv-val accepts `binary()`. */
  readonly validatorFlags: readonly string[];
  /** What Heddle is given: the file's text, or for GLSL the binary. */
  input(): string | Uint8Array;
  /**
   * The module by way of the reference tools alone. None reads glslang's disassembly, so for that
   * suite it is what the installed glslang makes of the same source.
   */
  binary(): Uint8Array;
}

const corpusRoot = join(sharedRoot, "corpus");
const cacheRoot = join(projectRoot, "node_modules", ".cache", "heddle-corpus");

/** Runs a tool that takes `-o`, unless it has already been run on the same content. */
function cachedOutput(tool: string, flags: readonly string[], path: string): Uint8Array {
  const hash = createHash("sha256").update(JSON.stringify([tool, flags]));
  const cached = join(cacheRoot, `${hash.update(readFileSync(path)).digest("hex")}.spv`);
  if (!existsSync(cached)) {
    mkdirSync(cacheRoot, { recursive: true });
    // Another process may be reading the cache, so the file appears whole or not at all.
    const partial = `${cached}.${process.pid}`;
    execFileSync(tool, [...flags, "-o", partial, path], { stdio: "pipe" });
    renameSync(partial, cached);
  }
  return new Uint8Array(readFileSync(cached));
}

function corpusModule(suite: Suite, name: string, acceptedWith: string): CorpusModule {
  const path = join(corpusRoot, suite, name);
  const [environment = "vulkan1.2", ...flags] = acceptedWith.split(" ").filter(Boolean);
  const target = ["--target-env", environment];
  const binary = (): Uint8Array => {
    if (suite === "spvasm") {
      return cachedOutput(join(toolPaths.spirvTools, "spirv-as"), target, path);
    }
    const source = join(corpusRoot, "glsl", name.replace(/\.out$/, ""));
    return cachedOutput(join(toolPaths.glslang, "glslangValidator"), ["-V", ...target], source);
  };
  const input = suite === "glsl" ? binary : (): string => readFileSync(path, "utf8");
  return { suite, name, path, validatorFlags: [...target, ...flags], input, binary };
}

/** Empty where the corpus is absent, so that it can be called while a skipped suite is collected. */
export function corpusModules(suites: readonly Suite[] = SUITES): CorpusModule[] {
  const index = join(corpusRoot, "files.tsv");
  if (!existsSync(index)) return [];
  const rows = readFileSync(index, "utf8")
    .split(/\r?\n/)
    .map((line) => line.split("\t"));
  return suites.flatMap((suite) =>
    rows.filter((row) => row[0] === suite).map((row) => corpusModule(suite, row[1]!, row[4] ?? "")),
  );
}
