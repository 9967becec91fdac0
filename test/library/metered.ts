import { Device } from "../../src/devices/device.js";
import { openSim } from "../../src/devices/sim/index.js";
import { HeddleError } from "../../src/index.js";

/** A device that counts its memory, and has only `memory.limit` bytes of it. */
export function metered() {
  const driver = openSim();
  const memory = { used: 0, limit: Infinity, allocations: 0 };
  const allocate = driver.allocate.bind(driver);
  driver.allocate = (bytes, contents) => {
    if (memory.used + bytes > memory.limit) throw new HeddleError("out-of-memory", "no room");
    memory.used += bytes;
    memory.allocations++;
    return allocate(bytes, contents);
  };
  driver.free = ({ length }) => {
    memory.used -= length;
  };
  return { device: new Device(driver), driver, memory };
}
