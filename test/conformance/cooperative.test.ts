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
  /** Without a GPU compiling takes long, so a device there takes only some of the cases. */
  const isThorough = () => getDevice().info.gpu || isLong;

  it("multiplies in each shape that the hardware has, and in one that it lacks", async () => {
    const { cooperativeMatrices, subgroupSize } = getDevice().info;
    const ragged = product({ ...shapeOf(5, 3, 7, "i32", "i32"), subgroupSize }, ["buffer"]);
    const shapes = name === "sim" ? [shapeOf(16, 8, 16, "f16", "f32")] : cooperativeMatrices;
    const examples = isThorough()
      ? shapes.map((shape) => product(shape))
      : shapes.slice(0, 1).map((shape) => product(shape, ["words"]));
    await runAll(
      getDevice(),
      isThorough() || examples.length === 0 ? [ragged, ...examples] : examples,
    );
  });

  it("loads, stores, converts, copies and works element by element", async () => {
    // WebGPU's compilers take seconds over each emulated kernel.
    const all = name === "webgpu" ? [copies()] : operations(tileOf(getDevice()));
    await runAll(getDevice(), isThorough() || name !== "cpu" ? all : all.slice(0, 1));
  });

  it("gives a kernel 160 KB of workgroup memory, or says that it cannot", async () => {
    const run = runCase(getDevice(), pipeline(LARGE_MEMORY / 2, tileOf(getDevice())));
    if (getDevice().info.limits.workgroupBytes > LARGE_MEMORY + 8192) await run;
    else await expect(run).rejects.toThrow(/workgroup memory takes \d+ bytes/);
  });
});
