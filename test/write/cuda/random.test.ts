import { describe, expect, it } from "vitest";
import { trials } from "../../support/needs.js";
import { randomProgram, simulate } from "../../support/random/program.js";
import { RUNNERS } from "./runners.js";

describe.each(RUNNERS)("random programs as CUDA, on the $place", ({ place, absent, run }) => {
  const seeds = trials(place === "GPU" ? 20 : 3);

  it.skipIf(absent).each([32, 8])(
    "agree with sim at subgroup size %i",
    async (subgroupSize) => {
      const launches = Array.from({ length: seeds }, (_, index) => {
        const seed = subgroupSize * 1000 + index;
        const program = randomProgram(seed, {
          subgroups: "exact",
          variablePointers: index % 2 === 0,
        });
        const wanted = Object.values(simulate(program, program.module, subgroupSize));
        return {
          ...program,
          buffers: Object.values(program.buffers()),
          subgroupSize,
          wanted,
          seed,
        };
      });
      await run(launches);
      for (const { buffers, wanted, seed } of launches) {
        expect(buffers, `seed ${seed}`).toEqual(wanted);
      }
    },
    600_000,
  );
});
