import { it } from "vitest";
import { open } from "../../../src/index.js";
import { describeDevices } from "../../support/devices.js";
import { PROGRAMS } from "./cases.js";
import { expectAgreement, type Program, runProgram } from "./programs.js";

const simulated = new Map<Program, BigUint64Array>();

/** pocl.test.ts holds these to PoCL's, which cannot run in one process with lavapipe. */
async function expectedOf(program: Program) {
  const sim = await open("sim");
  simulated.set(program, simulated.get(program) ?? (await runProgram(sim, program)));
  sim.close();
  return simulated.get(program)!;
}

describeDevices((getDevice, name) => {
  const programs = Object.entries(PROGRAMS).filter(([, { needs }]) => !needs || name !== "webgpu");
  it.each(name === "sim" ? programs.slice(-1) : programs)(
    "gives the interpreter's values for %s",
    async (_, program) => {
      const tolerance = name === "vulkan" || name === "webgpu" ? 2e-3 : 1e-5;
      expectAgreement(
        program,
        await runProgram(getDevice(), program),
        await expectedOf(program),
        tolerance,
      );
    },
  );
});
