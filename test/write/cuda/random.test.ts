import { describe, expect, it } from "vitest";
import { compileCuda } from "../../../src/compile/cuda.js";
import { compileWithNvrtc } from "../../../src/devices/cuda/nvrtc.js";
import { lacks } from "../../support/needs.js";
import { randomProgram, simulate } from "../../support/random-program.js";
import { runOnHost } from "./host.js";

const SEEDS = Number(process.env.HEDDLE_SEEDS ?? 3);

describe.skipIf(lacks("nvrtc", "cxx"))("random programs as CUDA, run on the host", () => {
  it.each([32, 8])(
    "agree with sim at subgroup size %i",
    (subgroupSize) => {
      const launches = Array.from({ length: SEEDS }, (_, index) => {
        const seed = subgroupSize * 1000 + index;
        const program = randomProgram(seed, {
          subgroups: "exact",
          variablePointers: index % 2 === 0,
        });
        const wanted = simulate(program, program.module, subgroupSize);
        const compiled = compileCuda(program.module, { subgroupSize });
        compileWithNvrtc(compiled.code, { arch: "compute_90" });
        return {
          ...compiled,
          buffers: Object.values(program.buffers()),
          groups: [program.groups].flat(),
          wanted,
          seed,
        };
      });
      runOnHost(launches);
      for (const { buffers, wanted, seed } of launches)
        expect(buffers, `seed ${seed}`).toEqual(Object.values(wanted));
    },
    600_000,
  );
});
