/** The checker at one subgroup size, from source text to verdict, against two other checkers. */

import { execFileSync, spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { detectRaces } from "wgsl_reflect/wgsl_reflect.module.js";
import { inTemporaryFolder } from "../../scripts/temporary.js";
import { check, load } from "../../src/index.js";
import { WORKLOADS, type Workload } from "../check/kernels.js";
import type { Suite } from "../support/suite.js";
import { byWallClock, race } from "../support/timing.js";

type Language = "wgsl" | "opencl";
/** Says whether it finds a race. */
type Contender = (
  workload: Workload,
  source: string,
  threads: number,
) => Promise<boolean> | boolean;

function buffersFor({ lengths }: Workload, threads: number): { x: Float32Array; y: Float32Array } {
  const [x, y] = lengths(threads).map((length) => new Float32Array(length).fill(1));
  return { x: x!, y: y! };
}

function heddle(from: Language): Contender {
  return async (workload, source, threads) => {
    const launch = { threads, workgroupSize: workload.workgroupSize, subgroupSize: 32 };
    const { findings } = await check(load(source, { from }), buffersFor(workload, threads), launch);
    return findings.some(({ kind }) => kind === "race");
  };
}

const wgslReflect: Contender = (workload, source, threads) => {
  const { x, y } = buffersFor(workload, threads);
  const groups = [threads / workload.workgroupSize, 1, 1];
  const { races, errors } = detectRaces(source, "main", groups, { 0: { 0: x, 1: y } });
  if (errors.length > 0) throw new Error(errors.join("\n"));
  return races.length > 0;
};

const oclgrind: Contender = ({ lengths, workgroupSize }, source, threads) => {
  const buffers = lengths(threads).map((length) => `<size=${length * 4} fill=1>`);
  const launch = ["k.cl", "run", `${threads} 1 1`, `${workgroupSize} 1 1`, ...buffers];
  const { status, stderr } = inTemporaryFolder((cwd) => {
    writeFileSync(join(cwd, "k.cl"), source);
    writeFileSync(join(cwd, "k.sim"), `${launch.join("\n")}\n`);
    return spawnSync("oclgrind-kernel", ["--data-races", "k.sim"], { cwd, encoding: "utf8" });
  });
  if (status !== 0) throw new Error(stderr);
  return stderr.includes("data race");
};

const PEERS = [
  { language: "wgsl", peer: "wgsl_reflect", contender: wgslReflect, target: 10 },
  { language: "opencl", peer: "oclgrind --data-races", contender: oclgrind, target: 2 },
] as const;

export const suite: Suite = async function* () {
  for (const { language, peer, contender, target } of PEERS) {
    if (language === "opencl" && spawnSync("oclgrind-kernel", ["--version"]).status !== 0) {
      yield "Oclgrind is not installed";
      continue;
    }
    for (const workload of WORKLOADS) {
      const [source, threads] = [workload[language], workload.threads[language]];
      const broken = source.replace(workload.guard[language], "");
      const timed = [heddle(language), contender].map((finds) => {
        return byWallClock(async () => {
          if (await finds(workload, source, threads)) throw new Error("a sound kernel has a race");
        });
      });
      for (const finds of [heddle(language), contender]) {
        if (!(await finds(workload, broken, 512))) throw new Error("a race was missed");
      }
      const [oursMs, peerMs] = (await race(timed, 3)) as [number, number];
      yield { name: `${workload.name}, ${threads} invocations`, peer, oursMs, peerMs, target };
    }
  }
  const script = fileURLToPath(new URL("../check/memory.ts", import.meta.url));
  for (const type of ["u32", "u8"]) {
    yield execFileSync(process.execPath, [...process.execArgv, script, type])
      .toString()
      .trim();
  }
};
