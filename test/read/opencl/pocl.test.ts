import { describe, expect, it } from "vitest";
import { open } from "../../../src/index.js";
import { hostMemory } from "../../support/host-memory.js";
import { lacks } from "../../support/needs.js";
import { check, connected, words } from "../../support/opencl.js";
import { PROGRAMS } from "./cases.js";
import {
  buffersFor,
  expectAgreement,
  GROUP,
  type Program,
  ROWS,
  runProgram,
  sourceOf,
} from "./programs.js";

const MEM_USE_HOST_PTR = 8;
const PROGRAM_BUILD_LOG = 0x1183;

function runOnPocl(program: Program): BigUint64Array {
  const { cl, context, device, queue } = connected();
  const built = cl.clCreateProgramWithSource(context, 1, [sourceOf(program)], null, null);
  if (cl.clBuildProgram(built, 0, null, "-w -cl-std=CL1.2", null, null)) {
    const log = Buffer.alloc(2 ** 16);
    cl.clGetProgramBuildInfo(built, device, PROGRAM_BUILD_LOG, log.length, log, null);
    throw new Error(log.toString("utf8", 0, log.indexOf(0)));
  }
  const kernel = cl.clCreateKernel(built, "test", null);
  const memories = Object.values(buffersFor(program)).map((array, index) => {
    const memory = hostMemory(array.byteLength);
    memory.bytes.set(new Uint8Array(array.buffer));
    const buffer = cl.clCreateBuffer(
      context,
      MEM_USE_HOST_PTR,
      array.byteLength,
      memory.address,
      null,
    );
    check(cl.clSetKernelArg(kernel, index, 8, words(buffer)), "setting an argument");
    return memory;
  });
  check(
    cl.clEnqueueNDRangeKernel(queue, kernel, 1, null, words(ROWS), words(GROUP), 0, null, null),
    "the launch",
  );
  check(cl.clFinish(queue), "the kernel");
  return new BigUint64Array(memories.at(-1)!.bytes.slice().buffer);
}

describe.skipIf(lacks("pocl"))("the interpreter gives PoCL's values", () => {
  it.each(Object.entries(PROGRAMS))("for %s", async (_, program) => {
    const sim = await open("sim");
    const expected = runOnPocl(program);
    expect(expected.some((value) => value !== 0n)).toBe(true);
    expectAgreement(program, await runProgram(sim, program), expected);
    sim.close();
  });
});
