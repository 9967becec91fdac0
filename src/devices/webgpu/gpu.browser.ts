/** Bundlers take this in place of `gpu.node.ts`: see "browser" in package.json. */
import { HeddleError } from "../../ir/error.js";
import { type Implementation, navigatorGpu } from "./adapter.js";

export async function findImplementation(): Promise<Implementation> {
  const gpu = navigatorGpu();
  if (gpu) return { gpu, zeroesWorkgroupMemory: true };
  const hint = "it needs a page from https or localhost, and a browser with WebGPU switched on";
  throw new HeddleError("device", "this page has no WebGPU", { hint });
}
