/** The devices that need koffi. It loads only when one of them is asked for. */
import { HeddleError } from "../ir/error.js";
import type { Driver } from "./driver.js";

async function requireKoffi(): Promise<void> {
  try {
    await import("koffi");
  } catch (cause) {
    const reason = `koffi, which calls native drivers, does not load: ${(cause as Error).message}`;
    throw new HeddleError("device", reason, { cause });
  }
}

export async function openNative(name: "cuda" | "vulkan", adapter?: string): Promise<Driver> {
  await requireKoffi();
  if (name === "cuda") return (await import("./cuda/index.js")).openCuda({ adapter });
  return (await import("./vulkan/index.js")).openVulkan({ adapter });
}
