import { expect, it } from "vitest";
import { describeDevices } from "../support/devices.js";
import {
  copies,
  pipeline,
  product,
  runCase,
  shapeOf,
  tensorCoreCases,
} from "./cooperative-cases.js";

const CASES = [...tensorCoreCases(), product(shapeOf(5, 3, 7, "i8", "i32"))];
const LARGE_MEMORY = 160 * 1024;

describeDevices((getDevice, name) => {
  // Software drivers have narrower subgroups, and WebGPU takes seconds to compile their emulation.
  it("runs every operation at 32 lanes, or else the copies alone", async () => {
    const device = getDevice();
    const hasWarps = name !== "webgpu" && device.info.subgroupSizes.includes(32);
    const failures: string[] = [];
    for (const example of hasWarps ? CASES : [copies()]) {
      await runCase(device, example).catch((error) => failures.push(`${example.name}: ${error}`));
    }
    expect(failures).toEqual([]);
  });

  it("multiplies in each shape that the hardware has, or else in an emulated one", async () => {
    const { cooperativeMatrices, subgroupSize } = getDevice().info;
    const emulated = product({ ...shapeOf(4, 8, 4, "f32", "f32"), subgroupSize }, ["buffer"]);
    const examples = cooperativeMatrices.map((shape) => product(shape));
    const failures: string[] = [];
    for (const example of [emulated, ...examples]) {
      await runCase(getDevice(), example).catch((error) => {
        failures.push(`${example.name}: ${error}`);
      });
    }
    expect(failures).toEqual([]);
  });

  it("gives a kernel 160 KB of workgroup memory, or says that it cannot", async () => {
    const run = runCase(getDevice(), pipeline(LARGE_MEMORY / 2));
    if (getDevice().info.limits.workgroupBytes > LARGE_MEMORY + 8192) await run;
    else await expect(run).rejects.toThrow(/workgroup memory takes \d+ bytes|no subgroup size/);
  });
});
