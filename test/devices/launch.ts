/** Runs IR on any driver. It is also bundled for the browser, so it imports nothing of Node's. */
import { reflect } from "../../src/compile/reflect.js";
import type { Driver } from "../../src/devices/driver.js";
import { cloneModule } from "../../src/ir/clone.js";
import type { Module } from "../../src/ir/module.js";
import { VERSION_LINE } from "../../src/ir/text/names.js";
import { parseModule } from "../../src/ir/text/parse.js";

export function ir(text: string) {
  return parseModule(`${VERSION_LINE}\n${text}`);
}

export function bytesOf({ buffer, byteOffset, byteLength }: ArrayBufferView) {
  return new Uint8Array(buffer, byteOffset, byteLength);
}

export interface Launch {
  groups?: number | readonly [number, number, number];
  push?: ArrayBufferView;
  subgroupSize?: number;
}

/** Queues the kernel over `buffers`, a list for each binding, and gives a way to repeat that. */
export function start(driver: Driver, module: Module, buffers: unknown[][], launch: Launch = {}) {
  const { groups = 1, push = new Uint8Array(), subgroupSize } = launch;
  const pipeline = driver.createPipeline({
    module: cloneModule(module),
    reflection: reflect(module),
    subgroupSize,
    bufferCounts: buffers.map(({ length }) => length),
  });
  const grid = typeof groups === "number" ? ([groups, 1, 1] as const) : groups;
  const again = (constants: ArrayBufferView) => {
    driver.dispatch(pipeline, { buffers, push: bytesOf(constants), groups: grid });
  };
  again(push);
  return again;
}

/** Gives what each buffer holds afterwards, and leaves the arrays as they are. */
export async function run(
  driver: Driver,
  module: Module,
  arrays: (ArrayBufferView | ArrayBufferView[])[],
  launch?: Launch,
) {
  const contents = arrays.map((binding) => [binding].flat().map(bytesOf));
  const buffers = contents.map((binding) =>
    binding.map((data) => driver.allocate(data.length, data)),
  );
  start(driver, module, buffers, launch);
  const reads = buffers
    .flat()
    .map((memory, at) => driver.read(memory, 0, contents.flat()[at]!.length));
  for (const memory of buffers.flat()) driver.free(memory);
  return (await Promise.all(reads)).map(({ buffer }) => buffer as ArrayBuffer);
}

/** Goes round until word 0 of its buffer is not 0, which nothing in it brings about. */
export const ENDLESS = `
  global @data: ptr<storage, array<u32>> binding(0, 0)
  kernel @main workgroup_size(8, 1, 1) {
    %flag: ptr<storage, u32> = element @data, u32(0)
    loop ^l {
      %seen: u32 = atomic.load %flag [scope device, order relaxed]
      %set: bool = ne %seen, u32(0)
      if %set {
        exit ^l
      }
      continue
    }
  }`;

/** Adds the global id of every invocation to word 0. */
export const SUM_IDS = `
  global @data: ptr<storage, array<u32>> binding(0, 0)
  kernel @main workgroup_size(64, 1, 1) {
    %id: vec3<u32> = globalId
    %x: u32 = extract %id [index 0]
    %total: ptr<storage, u32> = element @data, u32(0)
    %old: u32 = atomic.add %total, %x [scope device, order relaxed]
  }`;

export function sumOfIds(groups: number) {
  return (groups * 32 * (groups * 64 - 1)) % 2 ** 32;
}
