import { afterAll, beforeAll, describe } from "vitest";
import { type Device, type DeviceName, type OpenOptions, open } from "../../src/index.js";
import { lacks } from "./needs.js";

interface TestDevice {
  label: string;
  name: DeviceName;
  options?: OpenOptions;
  skip: boolean;
}

const ALL: TestDevice[] = [
  { label: "sim", name: "sim", skip: false },
  { label: "cpu", name: "cpu", skip: false },
  { label: "lavapipe", name: "vulkan", options: { adapter: "llvmpipe" }, skip: lacks("lavapipe") },
  { label: "vulkan on a GPU", name: "vulkan", skip: lacks("gpu") },
  {
    label: "Dawn on lavapipe",
    name: "webgpu",
    options: { adapter: "llvmpipe" },
    skip: lacks("lavapipe"),
  },
  { label: "webgpu on a GPU", name: "webgpu", skip: lacks("gpu") },
  { label: "cuda", name: "cuda", skip: lacks("gpu") },
];

/** HEDDLE_DEVICES=sim,cuda runs only those. */
const chosen = process.env.HEDDLE_DEVICES?.split(",");

/** Declares `body`'s tests once for each device, which is open while they run. */
export function describeDevices(body: (getDevice: () => Device, name: DeviceName) => void): void {
  for (const { label, name, options, skip } of ALL) {
    describe.skipIf(skip || (chosen !== undefined && !chosen.includes(name)))(label, () => {
      let device: Device;
      beforeAll(async () => {
        device = await open(name, options);
      });
      afterAll(() => device?.close());
      body(() => device, name);
    });
  }
}
