#!/usr/bin/env node
/**
 * The installed command. Parsing Heddle takes longer than compiling a small kernel, so this runs
 * the bundle of `heddle.ts` with the bytecode that V8 made on earlier runs, or else in the build.
 * Node's own `enableCompileCache` came with version 22, and keeps only what the first run called.
 */
import { mkdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { homedir } from "node:os";
import { dirname, extname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { Script } from "node:vm";

/** The build sets it. V8 itself would accept the bytecode of any source of the same length. */
declare const BUNDLE_HASH: string;

interface Cache {
  /** Words of the commands that went into it, such as `compile`, `.spv` and `wgsl`. */
  readonly words: readonly string[];
  readonly bytecode: Buffer;
}

function cachePath(root = process.env.XDG_CACHE_HOME || join(homedir(), ".cache")): string {
  const { version, platform, arch } = process;
  return join(root, "heddle", `command-${version}-${platform}-${arch}.bytecode`);
}

function readCache(root?: string): Cache | undefined {
  try {
    const file = readFileSync(cachePath(root));
    const headerEnd = file.indexOf("\n");
    const [hash, ...words] = file.toString("latin1", 0, headerEnd).split(" ");
    return hash === BUNDLE_HASH ? { words, bytecode: file.subarray(headerEnd + 1) } : undefined;
  } catch {
    return undefined;
  }
}

function writeCache({ words, bytecode }: Cache): void {
  const writeFileAtomic: typeof import("write-file-atomic") = require("write-file-atomic");
  const header = Buffer.from(`${[BUNDLE_HASH, ...words].join(" ")}\n`);
  try {
    mkdirSync(dirname(cachePath()), { recursive: true, mode: 0o700 });
    writeFileAtomic.sync(cachePath(), Buffer.concat([header, bytecode]));
  } catch {
    // Where nothing can be written, the command is only slower.
  }
}

/** The command, its files' extensions and its target or device decide which functions run. */
function wordsOf(args: readonly string[]): string[] {
  const chosen = args.filter((_, at) => at === 0 || /^--(to|from|device)$/.test(args[at - 1]!));
  return [...chosen, ...args.map((arg) => extname(arg))].filter((word) =>
    /^\.?[a-z-]+$/.test(word),
  );
}

const filename = join(__dirname, "bundle.js");
const caches = !process.env.NODE_DISABLE_COMPILE_CACHE;
const own = caches ? readCache() : undefined;
const cache = caches ? (own ?? readCache(join(__dirname, "cache"))) : undefined;
// The bytecode records this name, and the build's folder is no business of its users.
const options = { filename: "heddle/dist/cli/bundle.js", cachedData: cache?.bytecode };
const script = new Script(readFileSync(filename, "latin1"), options);
const known = cache && !script.cachedDataRejected ? cache.words : [];
const args = process.argv.slice(2);
const unknown = wordsOf(args).filter((word) => !known.includes(word));
// Writing a first cache costs more than it would add to the build's, for a command in that.
const isCovered = !own && known.includes(args[0]!);
if (caches && !isCovered && unknown.length > 0) {
  // By then the script also holds the functions that this run has called.
  process.once("exit", () => {
    writeCache({ words: [...known, ...unknown], bytecode: script.createCachedData() });
  });
}
const importModule = (name: string): Promise<unknown> => import(name);
script.runInThisContext()(createRequire(filename), pathToFileURL(filename).href, importModule);
