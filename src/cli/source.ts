/** The options that say how to read a kernel, which every command that takes a file shares. */
import type { Command } from "commander";
import { type Format, type Kernel, load } from "../index.js";
import { readBytes } from "./files.js";
import { assignments, repeated, UsageError } from "./usage.js";

const MAX_SOURCE_BYTES = 64 * 2 ** 20;

export interface SourceOptions {
  readonly from?: string;
  readonly entry?: string;
  readonly spec?: readonly string[];
}

export interface Source {
  readonly kernel: Kernel;
  /** The one of `entryPoints` that was chosen. */
  readonly entry: string;
  /** What `--entry` may name. */
  readonly entryPoints: readonly string[];
}

export function addSourceCommand(parent: Command, name: string, description: string): Command {
  return parent
    .command(name)
    .description(description)
    .argument("<file>", "a kernel, or a .ts or .js module that exports kernels")
    .option("--from <format>", "spirv, spvasm, glslang, moltenvk or ir (default: detected)")
    .option("--entry <name>", "the entry point or export to use")
    .option("--spec <id-or-name=value>", "set a spec constant (repeatable)", repeated);
}

export async function readSource(file: string, options: SourceOptions): Promise<Source> {
  const { from, entry } = options;
  const spec = Object.fromEntries(assignments("--spec", options.spec));
  const bytes = await readBytes(file, MAX_SOURCE_BYTES);
  if (from === undefined && /\.[cm]?[jt]s$/i.test(file)) {
    if (options.spec) throw new UsageError(`${file} is a module, so it has no spec constants`);
    return (await import("./module.js")).importKernel(file, new TextDecoder().decode(bytes), entry);
  }
  const kernel = load(bytes, { name: file, from: from as Format | undefined, entry, spec });
  return { kernel, entry: entry ?? kernel.name, entryPoints: kernel.entryPoints };
}
