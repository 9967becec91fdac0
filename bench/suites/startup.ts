/** The built command from start to exit, against a Node that does nothing. */
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { projectRoot } from "../../scripts/tools.js";
import type { Suite } from "../support/suite.js";
import { byWallClock, race, type Timer } from "../support/timing.js";

const COMMAND = join(projectRoot, "dist", "cli", "heddle.js");

const CASES = [
  ["scale.spvasm", "cuda", "__global__"],
  ["kernels/saxpy.ts", "wgsl", "@compute"],
  ["port-glsl/splitmix.comp", "msl", "metal_stdlib"],
  ["prefix-sum/fixed.wgsl", "spvasm", "OpControlBarrier"],
  // The build rehearses neither this format nor this target.
  ["relu.tir", "opencl", "kernel void"],
] as const;

function timed(args: readonly string[], env: NodeJS.ProcessEnv, expected: string): Timer {
  return byWallClock(() => {
    const output = execFileSync(process.execPath, args, { env, encoding: "utf8" });
    if (!output.includes(expected)) throw new Error(`${args.join(" ")} gave the wrong output`);
  });
}

export const suite: Suite = async function* () {
  if (!existsSync(COMMAND)) {
    yield "it needs `npm run build`";
    return;
  }
  // Nothing else is inherited: NODE_EXTRA_CA_CERTS alone would slow both, and flatter the ratio.
  const env = { XDG_CACHE_HOME: mkdtempSync(join(tmpdir(), "heddle-startup-")) };
  try {
    for (const [file, target, expected] of CASES) {
      const args = [COMMAND, "compile", join(projectRoot, "examples", file), "--to", target];
      const later = timed(args, env, expected);
      const first: Timer = () => {
        rmSync(join(env.XDG_CACHE_HOME, "heddle"), { recursive: true, force: true });
        return later();
      };
      const uncached = timed(args, { NODE_DISABLE_COMPILE_CACHE: "1" }, expected);
      const [peerMs, ...ours] = await race([timed(["-e", "0"], env, ""), first, later, uncached]);
      const [atFirst, afterwards, without] = ours.map((ms) => (ms / peerMs).toFixed(1));
      const note = `${afterwards} times as long; ${atFirst} at first; ${without} with no bytecode`;
      const oursMs = ours[1];
      yield { name: `${file} to ${target}`, peer: "node -e 0", oursMs, peerMs, target: 0.2, note };
    }
  } finally {
    rmSync(env.XDG_CACHE_HOME, { recursive: true });
  }
};
