import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { hasNvidiaGpu, sharedRoot, toolPaths } from "../../scripts/tools.js";

const present = {
  shared: existsSync(join(sharedRoot, "kernels")),
  spirvTools: existsSync(toolPaths.spirvTools) && existsSync(toolPaths.glslang),
  spirvHeaders: existsSync(toolPaths.spirvHeaders),
  lavapipe: existsSync(toolPaths.lavapipe),
  validationLayer: existsSync(toolPaths.validationLayer),
  nvrtc: existsSync(toolPaths.nvrtc),
  vulkanRegistry: existsSync(toolPaths.vulkanRegistry),
  cxx: spawnSync("g++", ["--version"]).status === 0,
  chromium: existsSync(toolPaths.chromium),
  clang: spawnSync("clang++", ["--version"]).status === 0,
  pocl: existsSync(toolPaths.pocl),
  gpu: hasNvidiaGpu,
};

/** For `describe.skipIf(lacks("shared", "lavapipe"))`. In CI only the GPU may be missing. */
export function lacks(...needs: (keyof typeof present)[]): boolean {
  const missing = needs.filter((need) => !present[need]);
  if (process.env.CI && missing.length > 0 && !missing.includes("gpu")) {
    throw new Error(`CI lacks ${missing.join(", ")}; see scripts/install-tools.sh`);
  }
  return missing.length > 0;
}

export function sharedPath(...parts: string[]): string {
  return join(sharedRoot, ...parts);
}

/** HEDDLE_LONG=1 gives the software devices the full sizes, which take many minutes. */
export const isLong = process.env.HEDDLE_LONG !== undefined;

/** The first seed and the one past the last. HEDDLE_FUZZ=1000-5000 asks for a longer hunt. */
export function seedRange(count: number, start = 0): [number, number] {
  const asked = process.env.HEDDLE_FUZZ?.split("-").map(Number) ?? [];
  const [first = start, end = start + count] = asked;
  return [first, end];
}
