import { afterAll, beforeAll, describe, expect } from "vitest";
import { type Device, type DeviceName, type OpenOptions, open } from "../../src/index.js";
import { isLong, lacks } from "./needs.js";

interface TestDevice {
  label: string;
  name: DeviceName;
  options?: OpenOptions;
  gpu?: boolean;
  skip: boolean;
}

const ALL: TestDevice[] = [
  { label: "sim", name: "sim", skip: false },
  { label: "cpu", name: "cpu", skip: false },
  { label: "lavapipe", name: "vulkan", options: { adapter: "llvmpipe" }, skip: lacks("lavapipe") },
  { label: "vulkan on a GPU", name: "vulkan", gpu: true, skip: lacks("gpu") },
  {
    label: "Dawn on lavapipe",
    name: "webgpu",
    options: { adapter: "llvmpipe" },
    skip: lacks("lavapipe"),
  },
  { label: "webgpu on a GPU", name: "webgpu", gpu: true, skip: lacks("gpu") },
  { label: "cuda", name: "cuda", gpu: true, skip: lacks("gpu") },
];

/** HEDDLE_DEVICES=sim,cuda runs only those. */
const chosen = process.env.HEDDLE_DEVICES?.split(",");

/** `isBrief` asks for few kernels: lavapipe takes up to seconds to compile each. */
type Body = (getDevice: () => Device, name: DeviceName, isBrief: boolean) => void;

/** Declares `body`'s tests once for each device, which is open while they run. */
export function describeDevices(body: Body): void {
  describeEach(ALL, body);
}

/** For work that is too large for software, but for the devices named in `also`. */
export function describeGpus(body: Body, also: string[] = []): void {
  describeEach(
    ALL.filter(({ gpu, name }) => gpu || also.includes(name)),
    body,
  );
}

/** A device must do the work if it has what that takes, and must otherwise refuse it. */
export async function doesOrRefuses(isAble: boolean, work: () => Promise<unknown>): Promise<void> {
  if (isAble) await work();
  else await expect(work()).rejects.toMatchObject({ code: "unsupported" });
}

function describeEach(devices: TestDevice[], body: Body): void {
  for (const { label, name, options, skip } of devices) {
    describe.skipIf(skip || (chosen !== undefined && !chosen.includes(name)))(label, () => {
      let device: Device;
      beforeAll(async () => {
        device = await open(name, options);
      });
      afterAll(() => device?.close());
      body(() => device, name, options?.adapter === "llvmpipe" && !isLong);
    });
  }
}
