/**
 * Checks OpenCL C with clang, and runs kernels as OpenCL C on PoCL. PoCL and lavapipe each bring an
 * LLVM of their own, and crash if one process loads both.
 */
import { join } from "node:path";
import koffi from "koffi";
import { toolPaths } from "../../scripts/tools.js";
import { compileOpenCl } from "../../src/compile/opencl.js";
import type { Reflection } from "../../src/compile/reflection.js";
import type { Dispatch, PipelineRequest } from "../../src/devices/driver.js";
import { checkWithClang } from "./clang.js";
import { HostDriver, type HostMemory } from "./host-memory.js";

/** For each code, clang's errors at the version of the language that its first line names. */
export function checkOpenCl(codes: readonly string[]): (string | undefined)[] {
  const errors: (string | undefined)[] = codes.map(() => "the first line names no version");
  for (const version of ["1.2", "2.0"]) {
    const chosen = [...codes.keys()].filter((at) =>
      codes[at]!.startsWith(`// OpenCL C ${version}`),
    );
    const flags = ["-x", "cl", `-cl-std=CL${version}`, "--target=spir64", "-w"];
    const found = checkWithClang(
      flags,
      chosen.map((at) => codes[at]!),
    );
    for (const [index, at] of chosen.entries()) errors[at] = found[index];
  }
  return errors;
}

const DEVICE_TYPE_CPU = 2;
const MEM_USE_HOST_PTR = 8;
const PROGRAM_BUILD_LOG = 0x1183;

const SIGNATURES = {
  clGetPlatformIDs: "int clGetPlatformIDs(uint, void*, void*)",
  clGetDeviceIDs: "int clGetDeviceIDs(uint64, uint64, uint, void*, void*)",
  clCreateContext: "uint64 clCreateContext(void*, uint, void*, void*, void*, void*)",
  clCreateCommandQueue: "uint64 clCreateCommandQueue(uint64, uint64, uint64, void*)",
  clCreateBuffer: "uint64 clCreateBuffer(uint64, uint64, size_t, uint64, void*)",
  clCreateProgramWithSource:
    "uint64 clCreateProgramWithSource(uint64, uint, const char**, void*, void*)",
  clBuildProgram: "int clBuildProgram(uint64, uint, void*, const char*, void*, void*)",
  clGetProgramBuildInfo: "int clGetProgramBuildInfo(uint64, uint64, uint, size_t, void*, void*)",
  clCreateKernel: "uint64 clCreateKernel(uint64, const char*, void*)",
  clSetKernelArg: "int clSetKernelArg(uint64, uint, size_t, void*)",
  clEnqueueNDRangeKernel:
    "int clEnqueueNDRangeKernel(uint64, uint64, uint, void*, void*, void*, uint, void*, void*)",
  clFinish: "int clFinish(uint64)",
  clReleaseMemObject: "int clReleaseMemObject(uint64)",
};

type Api = Record<keyof typeof SIGNATURES, (...args: unknown[]) => number>;

export function check(status: number, what: string): void {
  if (status !== 0) throw new Error(`${what} failed with OpenCL error ${status}`);
}

export function words(...values: (number | bigint)[]): BigUint64Array {
  return BigUint64Array.from(values, BigInt);
}

function connect() {
  process.env.OCL_ICD_VENDORS = join(toolPaths.pocl, "etc", "OpenCL", "vendors");
  const library = koffi.load(join(toolPaths.pocl, "lib", "libOpenCL.so.1"));
  const entries = Object.entries(SIGNATURES).map(([name, text]) => [name, library.func(text)]);
  const cl: Api = Object.fromEntries(entries);
  const [platform, device] = [words(0), words(0)];
  check(cl.clGetPlatformIDs(1, platform, null), "finding PoCL");
  check(cl.clGetDeviceIDs(platform[0], DEVICE_TYPE_CPU, 1, device, null), "finding the device");
  const context = cl.clCreateContext(null, 1, device, null, null, null);
  return {
    cl,
    device: device[0],
    context,
    queue: cl.clCreateCommandQueue(context, device[0], 0, null),
  };
}

let connection: ReturnType<typeof connect> | undefined;

export function connected() {
  connection ??= connect();
  return connection;
}

interface Pipeline {
  readonly kernel: number;
  readonly reflection: Reflection;
}

export class OpenClDriver extends HostDriver<Pipeline> {
  private readonly pocl = connected();

  /** `defines` are options for PoCL's compiler. */
  constructor(private readonly options: { keepSpec?: boolean; defines?: string } = {}) {
    const types = ["int8", "int16", "int64", "f16", "f64"] as const;
    const rest = ["int64-atomics", "float-atomics", "subgroups", "cooperative-matrices"] as const;
    super("OpenCL C on PoCL", [...types, ...rest, "buffer-arrays", "runtime-buffer-arrays"]);
  }

  createPipeline({ module, subgroupSize, bufferCounts }: PipelineRequest): Pipeline {
    const { cl, context, device } = this.pocl;
    const { keepSpec, defines = "" } = this.options;
    const { code, reflection } = compileOpenCl(module, { keepSpec, subgroupSize, bufferCounts });
    if (reflection.features.includes("subgroups")) {
      throw new Error("PoCL has no subgroup functions for divergent control flow");
    }
    const program = cl.clCreateProgramWithSource(context, 1, [code], null, null);
    const version = reflection.languageVersion === "1.2" ? "1.2" : "3.0";
    if (cl.clBuildProgram(program, 0, null, `-w -cl-std=CL${version} ${defines}`, null, null)) {
      const log = Buffer.alloc(2 ** 20);
      cl.clGetProgramBuildInfo(program, device, PROGRAM_BUILD_LOG, log.length, log, null);
      throw new Error(log.toString("utf8", 0, log.indexOf(0)));
    }
    return { kernel: cl.clCreateKernel(program, reflection.entryPoint, null), reflection };
  }

  dispatch({ kernel, reflection }: Pipeline, { buffers, push, groups }: Dispatch<HostMemory>) {
    const { cl, context, queue } = this.pocl;
    const handles = new Map<HostMemory, number>();
    const handleOf = (memory: HostMemory) => {
      const size = Math.max(memory.bytes.length, 1);
      if (!handles.has(memory)) {
        handles.set(
          memory,
          cl.clCreateBuffer(context, MEM_USE_HOST_PTR, size, memory.address, null),
        );
      }
      return handles.get(memory)!;
    };
    for (const [index, parameter] of reflection.parameters!.entries()) {
      let value: ArrayBufferView;
      if (parameter.kind === "push") {
        value = Buffer.concat([push], Math.ceil(push.length / 16) * 16);
      } else {
        const element = "element" in parameter ? parameter.element : 0;
        const memory = buffers[parameter.buffer]![element ?? 0]!;
        value = words(parameter.kind === "buffer" ? handleOf(memory) : memory.bytes.length);
      }
      check(cl.clSetKernelArg(kernel, index, value.byteLength, value), `setting argument ${index}`);
    }
    const { workgroupSize } = reflection;
    const global = words(...groups.map((count, axis) => count * workgroupSize[axis]!));
    const local = words(...workgroupSize);
    check(
      cl.clEnqueueNDRangeKernel(queue, kernel, 3, null, global, local, 0, null, null),
      "the launch",
    );
    check(cl.clFinish(queue), "the kernel");
    for (const handle of handles.values()) cl.clReleaseMemObject(handle);
  }
}
