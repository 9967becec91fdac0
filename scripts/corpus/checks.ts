/** What each cell of the table asks of one module. A check may also throw: see `worker.ts`. */
import { spawnSync } from "node:child_process";
import { openCpu } from "../../src/devices/cpu/index.js";
import { compileWithNvrtc } from "../../src/devices/cuda/nvrtc.js";
import { openSim } from "../../src/devices/sim/index.js";
import { openWebGpu } from "../../src/devices/webgpu/index.js";
import type { Compiled, Kernel } from "../../src/index.js";
import { wgslComplaints } from "../../test/support/dawn.js";
import { glslToSpirv } from "../../test/support/glsl.js";
import { checkMsl, MetalDriver } from "../../test/support/metal.js";
import { checkOpenCl, OpenClDriver } from "../../test/support/opencl.js";
import { crossToGlsl, crossToMsl, nagaToWgsl } from "./peers.js";
import { readsGlsl, runsGlslSource } from "./read-glsl.js";
import { lavapipe, once, type Subject, translate } from "./subject.js";
import { type CheckName, type Outcome, PASSED } from "./table.js";

type Check = (subject: Subject) => Outcome | Promise<Outcome>;

const cpu = once(() => openCpu({ workers: 1 }));
const sim = once(() => openSim());
const dawn = once(() => openWebGpu({ adapter: "llvmpipe" }));
const metal = once(() => new MetalDriver());
const pocl = once(() => new OpenClDriver());

function verdict(complaints: string | undefined): Outcome {
  return complaints ? { kind: "failed", detail: complaints } : PASSED;
}

/** WGSL has no way to say these, so they count neither for nor against a translator. */
function withinWgsl(check: Check): Check {
  return (subject) => {
    const { features } = subject.kernel().reflection;
    if (!features.includes("f64") && !features.includes("int64-atomics")) return check(subject);
    return { kind: "setAside", reason: "f64 or 64-bit atomics" };
  };
}

const recompiled = new WeakMap<Kernel, Compiled<"spirv">>();

/** glslang is slow to start, so the check and the run share one call. */
function throughGlsl(kernel: Kernel): Compiled<"spirv"> {
  if (!recompiled.has(kernel)) {
    const { code, reflection } = translate(kernel, "glsl");
    recompiled.set(kernel, { code: new Uint8Array(glslToSpirv(code).buffer), reflection });
  }
  return recompiled.get(kernel)!;
}

function validate(code: Uint8Array, { module }: Subject): Outcome {
  // Heddle writes for Vulkan 1.2, whatever the input was written for.
  const flags = ["--target-env", "vulkan1.2", ...module.validatorFlags.slice(2)];
  const { status, stderr, error } = spawnSync("spirv-val", [...flags, "-"], { input: code });
  return verdict(status === 0 ? undefined : `spirv-val: ${error ?? stderr}`);
}

export const CHECKS: Record<CheckName, Check> = {
  original: (subject) => subject.runOriginal(),
  "spirv.accepted": (subject) => validate(translate(subject.kernel(), "spirv").code, subject),
  "spirv.runs": (subject) => subject.compareSpirv((kernel) => translate(kernel, "spirv")),
  "cuda.accepted"(subject): Outcome {
    compileWithNvrtc(translate(subject.kernel(), "cuda").code, { arch: "compute_90" });
    return PASSED;
  },
  "wgsl.accepted": withinWgsl(async (subject) => {
    return verdict(await wgslComplaints(translate(subject.kernel(), "wgsl").code));
  }),
  "wgsl.runs": withinWgsl(async (subject) => subject.compareDevice(await dawn())),
  "wgsl.peer": withinWgsl(nagaToWgsl),
  "msl.accepted": (subject) => verdict(checkMsl([translate(subject.kernel(), "msl").code])[0]),
  "msl.runs": (subject) => subject.compareDevice(metal()),
  "msl.peer": crossToMsl,
  "glsl.accepted"(subject): Outcome {
    throughGlsl(subject.kernel());
    return PASSED;
  },
  "glsl.runs": (subject) => subject.compareSpirv(throughGlsl),
  "glsl.peer": crossToGlsl,
  "opencl.accepted"(subject): Outcome {
    return verdict(checkOpenCl([translate(subject.kernel(), "opencl").code])[0]);
  },
  "opencl.runs"(subject): Outcome | Promise<Outcome> {
    if (!subject.kernel().reflection.features.includes("subgroups")) {
      return subject.compareDevice(pocl());
    }
    return { kind: "setAside", reason: "subgroup functions that PoCL lacks" };
  },
  "readGlsl.accepted": readsGlsl,
  "readGlsl.runs": runsGlslSource,
  "vulkan.runs": (subject) => subject.compareDevice(lavapipe()),
  "cpu.runs": async (subject) => subject.compareDevice(await cpu()),
  "sim.runs": (subject) => subject.compareDevice(sim()),
};
