/** Records the library's launches, and makes copies of a kernel that each lack one safeguard. */
import { Device } from "../../src/devices/device.js";
import { compileProgram } from "../../src/devices/sim/compile.js";
import { openSim } from "../../src/devices/sim/index.js";
import { allocationOf } from "../../src/devices/sim/memory.js";
import { open } from "../../src/index.js";
import { isAccess } from "../../src/ir/access.js";
import { cloneModule } from "../../src/ir/clone.js";
import { FALSE, TRUE } from "../../src/ir/constants.js";
import type { Instruction, Value } from "../../src/ir/module.js";
import { rewriteModule, walkModule } from "../../src/ir/rewrite.js";
import { Kernel } from "../../src/kernel/kernel.js";
import { forceProfile, type Profile } from "../../src/library/common/profile.js";
import type { Recorded } from "./example-launches.js";

/** Each launch has copies of its buffers as it found them. */
export async function record(
  profile: Partial<Profile>,
  call: (device: Device) => Promise<unknown>,
): Promise<Recorded[]> {
  const { subgroupSize } = profile;
  const device = await open("sim", { subgroupSize });
  forceProfile(device, profile);
  const launches: Recorded[] = [];
  const run = device.run.bind(device);
  device.run = async (kernel, given, launch) => {
    const [args, copies] = [{}, new Map()];
    for (const [name, value] of Object.entries(given)) {
      if (value?.read && !copies.has(value)) copies.set(value, await value.read());
      args[name] = copies.get(value) ?? value;
    }
    launches.push({ kernel, args, launch: { ...launch, subgroupSize } });
    await run(kernel, given, launch);
  };
  await call(device);
  return launches;
}

/** Build tools add numbers to names. */
function textOf({ location: { source, line, column, length } }: Instruction): string {
  const text = source.lineText(line).slice(column - 1, column - 1 + length);
  return text.replace(/(?<=[a-z])\d\b/g, "");
}

/** A test against the end of something, or a cap at its last element. */
const GUARD =
  /^[^(].* (<|>=) [\w.]*(length|count|end|stored|width|height|\b[mnk])$|^t.min\(.* - 1\)$/i;

/** Names a barrier or a bounds guard, whichever of its inlined copies this is. */
function safeguardAt(instruction: Instruction): string | undefined {
  const { op, location } = instruction;
  if (!["barrier", "lt", "ge", "min"].includes(op)) return undefined;
  const text = textOf(instruction);
  if (op !== "barrier" && !GUARD.test(text)) return undefined;
  return `${location.source.name}:${location.line} ${op === "barrier" ? "barrier" : text}`;
}

export function safeguardsIn({ module }): Set<string> {
  const names = new Set<string>();
  walkModule(module, (instruction) => names.add(safeguardAt(instruction)));
  names.delete(undefined);
  return names;
}

export function without(safeguard: string, kernel): Kernel {
  const module = cloneModule(kernel.module);
  rewriteModule(module, (instruction): Value | Value[] | undefined => {
    if (safeguardAt(instruction) !== safeguard) return undefined;
    return { barrier: [], lt: TRUE, ge: FALSE, min: instruction.args[0] }[instruction.op];
  });
  return new Kernel(module);
}

/** Whether an access leaves its array on the plain interpreter, which makes a guard a needed one. */
export async function strays({ kernel, args, launch }: Recorded): Promise<boolean> {
  let hasStrayed = false;
  const before = (instruction, emitter) => {
    if (!isAccess(instruction)) return;
    const [tag, offset] = emitter.rowsOf(instruction.args[0]);
    emitter.emit(({ words, lanes, count, workgroup }) => {
      hasStrayed ||= lanes.subarray(0, count).some((lane) => {
        return words[offset + lane] >>> 0 >= allocationOf(workgroup.memory, words[tag + lane]).size;
      });
    });
  };
  const driver = openSim();
  driver.createPipeline = ({ module, reflection, subgroupSize = 32 }) => {
    return { program: compileProgram(module, { subgroupSize, probes: [{ before }] }), reflection };
  };
  const device = new Device(driver);
  const bound = Object.entries(args).map(([name, value]) => {
    return [name, ArrayBuffer.isView(value) ? device.buffer(value) : value];
  });
  await device.run(kernel, Object.fromEntries(bound), launch);
  await device.finish();
  return hasStrayed;
}
