import { afterAll, describe, expect } from "vitest";
import { compileOpenCl } from "../../../src/compile/opencl.js";
import type { Reflection } from "../../../src/compile/reflection.js";
import { Device } from "../../../src/devices/device.js";
import type { Dispatch, PipelineRequest } from "../../../src/devices/driver.js";
import { load } from "../../../src/index.js";
import type { Module } from "../../../src/ir/module.js";
import { HostDriver, type HostMemory } from "../../support/host-memory.js";
import { interpret } from "../../support/interpret.js";
import { itRunsKernels } from "../../write/dialects/kernels.js";

interface Pipeline {
  readonly module: Module;
  readonly written: Reflection;
  readonly subgroupSize: number | undefined;
}

/** Writes each kernel as OpenCL C, and interprets what the reader makes of that. */
class RoundTripDriver extends HostDriver<Pipeline> {
  constructor() {
    const types = ["int8", "int16", "int64", "f16", "f64"] as const;
    super("OpenCL C, read back", [...types, "int64-atomics", "float-atomics", "subgroups"]);
  }

  createPipeline({ module, subgroupSize }: PipelineRequest): Pipeline {
    const { code, reflection } = compileOpenCl(module, { subgroupSize });
    return { module: load(code, { name: "written.cl" }).module, written: reflection, subgroupSize };
  }

  dispatch(
    { module, written, subgroupSize }: Pipeline,
    { buffers, push, groups }: Dispatch<HostMemory>,
  ) {
    const block = module.globals.find(({ type }) => type.space === "push")?.type.pointee;
    const members = block?.kind === "struct" ? [...block.members] : [];
    const scalars = Buffer.alloc(4096);
    const bound: Uint8Array[] = [];
    for (const parameter of written.parameters!) {
      if (parameter.kind === "push") scalars.set(push, members.shift()!.offset);
      else if (parameter.kind === "buffer") bound.push(buffers[parameter.buffer]![0]!.bytes);
      else {
        scalars.writeUInt32LE(buffers[parameter.buffer]![0]!.bytes.length, members.shift()!.offset);
      }
    }
    expect(members).toEqual([]);
    interpret(module, { buffers: bound, push: scalars, groups, subgroupSize });
  }
}

describe("what Heddle writes as OpenCL C reads back", () => {
  const device = new Device(new RoundTripDriver());
  afterAll(() => device.close());
  itRunsKernels(() => device);
});
