import { afterAll, beforeAll, describe } from "vitest";
import { reflect } from "../../../src/compile/reflect.js";
import { openVulkan, type VulkanDriver } from "../../../src/devices/vulkan/index.js";
import type { Module } from "../../../src/ir/module.js";
import { lacks } from "../../support/needs.js";
import { bytesOf } from "../launch.js";

export { bytesOf, ir } from "../launch.js";

export const LAVAPIPE = { adapter: "llvmpipe", validate: true };

/** Runs a suite on lavapipe under the validation layer, and again on the GPU. */
export function onEachAdapter(suite: (driver: () => VulkanDriver) => void) {
  const adapters = [
    { title: "on lavapipe", absent: lacks("lavapipe", "validationLayer"), options: LAVAPIPE },
    { title: "on the GPU", absent: lacks("gpu"), options: { adapter: "nvidia" } },
  ];
  for (const { title, absent, options } of adapters) {
    describe.skipIf(absent)(title, () => {
      let driver: VulkanDriver;
      beforeAll(() => {
        driver = openVulkan(options);
      });
      afterAll(() => driver.close());
      suite(() => driver);
    });
  }
}

export function pipelineOf(driver: VulkanDriver, module: Module, subgroupSize?: number) {
  const reflection = reflect(module);
  const bufferCounts = reflection.buffers.map(({ used }) => Number(used));
  return driver.createPipeline({ module, reflection, subgroupSize, bufferCounts });
}

interface Launch {
  groups?: [number, number, number];
  push?: ArrayBufferView;
  subgroupSize?: number;
}

/** Runs the kernel, and leaves what each buffer then holds in the array that it came from. */
export async function run(
  driver: VulkanDriver,
  module: Module,
  arrays: (ArrayBufferView | ArrayBufferView[])[],
  { groups = [1, 1, 1], push = new Uint8Array(), subgroupSize }: Launch = {},
) {
  const bound = arrays.map((binding) => [binding].flat().map(bytesOf));
  const buffers = bound.map((binding) => binding.map((data) => driver.allocate(data.length, data)));
  const bufferCounts = buffers.map(({ length }) => length);
  const reflection = reflect(module);
  const pipeline = driver.createPipeline({ module, reflection, subgroupSize, bufferCounts });
  driver.dispatch(pipeline, { buffers, push: bytesOf(push), groups });
  for (const [index, memory] of buffers.flat().entries()) {
    bound.flat()[index]!.set(await driver.read(memory, 0, memory.bytes));
    driver.free(memory);
  }
}
