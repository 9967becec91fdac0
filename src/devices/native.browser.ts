/** Bundlers take this in place of `native.node.ts`: see "browser" in package.json. */
import { HeddleError } from "../ir/error.js";
import type { Driver } from "./driver.js";

export async function openNative(name: "cuda" | "vulkan"): Promise<Driver> {
  throw new HeddleError("device", `the ${name} device needs Node`);
}
