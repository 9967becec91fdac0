import { reflect } from "../../../src/compile/reflect.js";
import type { Driver } from "../../../src/devices/driver.js";
import type { Module } from "../../../src/ir/module.js";
import { run } from "../launch.js";

/** Runs one workgroup of any kernel over small numbers, and gives the buffers' words afterwards. */
export async function runBlindly(driver: Driver, module: Module) {
  const { buffers, push } = reflect(module);
  const filled = (bytes: number) =>
    Uint32Array.from({ length: Math.ceil(bytes / 4) }, (_, at) => 1 + ((at * 7) % 5));
  const arrays = buffers.map(({ count = 1, minBytes, used }) => {
    const length = count === "runtime" ? 8 : count;
    return Array.from({ length: used ? length : 0 }, () => filled(minBytes + 16_384));
  });
  const launch = {
    push: new Uint8Array(filled(push?.bytes ?? 0).buffer, 0, push?.bytes ?? 0),
    subgroupSize: module.subgroupSize ?? 8,
  };
  return (await run(driver, module, arrays, launch)).map((after) => new Uint32Array(after));
}
