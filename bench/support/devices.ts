import { type Device, type DeviceInfo, listDevices, open } from "../../src/index.js";
import type { Row } from "./suite.js";

export const isGpuOrCpu = ({ gpu, name }: DeviceInfo): boolean => gpu || name === "cpu";

/** Opens each wanted device in turn. HEDDLE_DEVICES=cuda,vulkan leaves out the others. */
export async function* onDevices(
  isWanted: (status: DeviceInfo) => boolean | undefined,
  rows: (device: Device) => AsyncGenerator<Row | string>,
): AsyncGenerator<Row | string> {
  const chosen = process.env.HEDDLE_DEVICES?.split(",");
  for (const status of await listDevices()) {
    if (!status.available || !isWanted(status)) continue;
    if (chosen && !chosen.includes(status.name)) continue;
    const device = await open(status.name);
    try {
      yield `${device.name}: ${device.info.description}`;
      yield* rows(device);
    } finally {
      device.close();
    }
  }
}
