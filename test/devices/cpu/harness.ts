import { afterAll, beforeAll } from "vitest";
import { type CpuDriver, type CpuOptions, openCpu } from "../../../src/devices/cpu/index.js";

export * from "../launch.js";

/** A driver for the enclosing suite. */
export function useCpu(options?: CpuOptions) {
  let driver: CpuDriver;
  beforeAll(async () => {
    driver = await openCpu(options);
  });
  afterAll(() => driver.close());
  return () => driver;
}
