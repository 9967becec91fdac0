import { spawnSync } from "node:child_process";

/** What Khronos's validator has against the module, for Vulkan 1.2: nothing, if it is valid. */
export function complaints(code: Uint32Array, flags: readonly string[] = []) {
  const args = ["--target-env", "vulkan1.2", ...flags, "-"];
  const { status, stderr, error } = spawnSync("spirv-val", args, { input: code, encoding: "utf8" });
  return status === 0 ? "" : stderr || String(error);
}
