import { expect, it } from "vitest";
import type { Device } from "../../src/index.js";
import { describeDevices } from "../support/devices.js";
import { isLong } from "../support/needs.js";
import {
  type Case,
  copies,
  operations,
  pipeline,
  product,
  runCase,
  SOURCES,
  shapeOf,
  type Tile,
} from "./cooperative-cases.js";

const LARGE_MEMORY = 160 * 1024;

/** One that the hardware has, if it has any. */
function tileOf({ info }: Device): Tile {
  const square = info.cooperativeMatrices.find(({ m, n, k }) => m === n && n === k);
  return { side: square?.m ?? 8, lanes: square?.subgroupSize ?? info.subgroupSize };
}

/** Goes on after a failure, so that one run shows them all. */
async function runAll(device: Device, examples: Case[]): Promise<void> {
  const failures: string[] = [];
  for (const example of examples) {
    await runCase(device, example).catch((error) => failures.push(`${example.name}: ${error}`));
  }
  const { description, cooperativeMatrices } = device.info;
  expect(failures, `${description} has ${JSON.stringify(cooperativeMatrices)}`).toEqual([]);
}

describeDevices((getDevice, name) => {
  it("multiplies in each shape that the hardware has, and in one that it lacks", async () => {
    const { cooperativeMatrices, subgroupSize, gpu } = getDevice().info;
    const ragged = product({ ...shapeOf(5, 3, 7, "i32", "i32"), subgroupSize }, ["buffer"]);
    const emulated = name === "sim" || name === "cpu" ? [shapeOf(16, 8, 16, "f16", "f32")] : [];
    // Without a GPU compiling is slow, so the shapes take turns at the kinds of array.
    const examples = [...cooperativeMatrices, ...emulated].map((shape, at) => {
      return product(shape, gpu || isLong ? SOURCES : [SOURCES.at(-1 - (at % 3))!]);
    });
    await runAll(getDevice(), [ragged, ...examples]);
  });

  it("loads, stores, converts, copies and works element by element", async () => {
    // WebGPU's compilers take seconds over each emulated kernel.
    await runAll(getDevice(), name === "webgpu" ? [copies()] : operations(tileOf(getDevice())));
  });

  it("gives a kernel 160 KB of workgroup memory, or says that it cannot", async () => {
    const run = runCase(getDevice(), pipeline(LARGE_MEMORY / 2, tileOf(getDevice())));
    if (getDevice().info.limits.workgroupBytes > LARGE_MEMORY + 8192) await run;
    else await expect(run).rejects.toThrow(/workgroup memory takes \d+ bytes/);
  });
});
