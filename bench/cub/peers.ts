/** Builds the CUB program with nvcc, once for each version of its source, and runs it. */
import { execFile, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import {
  chmodSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { toolsRoot } from "../../scripts/tools.js";

type WholeArrayPeer =
  | "copy"
  | "reduce"
  | "scan"
  | "select"
  | "select-flags"
  | `${"radix" | "merge"}-${"u32" | "u64" | "pairs"}`;

/** A name and a length, and for rows, their length too. */
export type Peer = `${WholeArrayPeer}:${number}` | `segmented:${number}:${number}`;

export interface PeerResult {
  readonly ms: number;
  /** One for each output: keys then values, or the elements kept then their count. */
  readonly checksums: readonly number[];
}

const run = promisify(execFile);
const here = fileURLToPath(new URL(".", import.meta.url));
const FLAGS = ["-O2", "-std=c++17", "--extended-lambda", "-Xfatbin", "-compress-all"];

export function hasNvcc(): boolean {
  return spawnSync("nvcc", ["--version"]).status === 0;
}

async function cardArchitecture(): Promise<string> {
  const query = ["--query-gpu=compute_cap", "--format=csv,noheader", "--id=0"];
  return (await run("nvidia-smi", query)).stdout.trim().replace(".", "");
}

/** Gives the program's path, under HEDDLE_BENCH_CACHE if that is set. */
async function buildPeers(): Promise<string> {
  const card = await cardArchitecture();
  const flags = [...FLAGS, `-gencode=arch=compute_${card},code=sm_${card}`];
  const sources = readdirSync(here)
    .filter((name) => /\.cuh?$/.test(name))
    .sort();
  const hash = createHash("sha256").update(flags.join(" "));
  hash.update((await run("nvcc", ["--version"])).stdout.match(/release [\d.]+/)?.[0] ?? "");
  for (const name of sources) hash.update(readFileSync(join(here, name)));
  const cache = resolve(process.env.HEDDLE_BENCH_CACHE ?? join(toolsRoot, "cub"));
  const program = join(cache, `peers-${hash.digest("hex").slice(0, 16)}`);
  if (existsSync(program)) return program;

  mkdirSync(cache, { recursive: true });
  const folder = mkdtempSync(join(tmpdir(), "heddle-cub-"));
  try {
    const compile = async (name: string): Promise<string> => {
      const object = join(folder, `${name}.o`);
      await run("nvcc", [...flags, "-c", join(here, name), "-o", object]);
      return object;
    };
    const objects = await Promise.all(sources.filter((name) => name.endsWith(".cu")).map(compile));
    await run("nvcc", [...flags, "-Xlinker", "-s", ...objects, "-o", `${program}.part`]);
    renameSync(`${program}.part`, program);
  } finally {
    rmSync(folder, { recursive: true });
  }
  return program;
}

export async function runPeers(peers: readonly Peer[]): Promise<Map<Peer, PeerResult>> {
  const program = await buildPeers();
  // A cache that was copied here may have lost its modes.
  chmodSync(program, 0o755);
  const distinct = [...new Set(peers)];
  const lines = (await run(program, distinct)).stdout.trim().split("\n");
  return new Map(distinct.map((peer, index) => [peer, JSON.parse(lines[index]!)]));
}
