/** The two places where a test can run CUDA output. */
import { compileCuda } from "../../../src/compile/cuda.js";
import { reflect } from "../../../src/compile/reflect.js";
import { openCuda } from "../../../src/devices/cuda/index.js";
import { compileWithNvrtc } from "../../../src/devices/cuda/nvrtc.js";
import type { Module } from "../../../src/ir/module.js";
import { lacks } from "../../support/needs.js";
import { runOnHost } from "./host.js";

interface Launch {
  readonly module: Module;
  /** In order of binding. They change in place. */
  readonly buffers: readonly ArrayBufferView[];
  readonly groups: [number, number, number];
  readonly subgroupSize?: number;
}

async function onHost(launches: readonly Launch[]): Promise<void> {
  const compiled = launches.map((launch) => ({ ...launch, ...compileCuda(launch.module, launch) }));
  for (const { code } of compiled) compileWithNvrtc(code, { arch: "sm_90" });
  runOnHost(compiled);
}

async function onGpu(launches: readonly Launch[]): Promise<void> {
  const driver = openCuda();
  try {
    for (const { module, buffers, groups, subgroupSize } of launches) {
      const bytes = buffers.map(
        (view) => new Uint8Array(view.buffer, view.byteOffset, view.byteLength),
      );
      const memories = bytes.map((contents) => driver.allocate(contents.length, contents));
      const request = { module, reflection: reflect(module), bufferCounts: bytes.map(() => 1) };
      const pipeline = driver.createPipeline({ ...request, subgroupSize });
      driver.dispatch(pipeline, {
        buffers: memories.map((m) => [m]),
        push: new Uint8Array(),
        groups,
      });
      for (const [at, contents] of bytes.entries()) {
        contents.set(await driver.read(memories[at]!, 0, contents.length));
      }
    }
  } finally {
    driver.close();
  }
}

export const RUNNERS = [
  { place: "host", absent: lacks("nvrtc", "cxx"), run: onHost },
  { place: "GPU", absent: lacks("gpu"), run: onGpu },
];
