import { expect, it } from "vitest";
import { cloneModule } from "../../../src/ir/clone.js";
import { randomProgram, simulate } from "../../support/random-program.js";
import { onEachAdapter, run } from "./harness.js";

const SEEDS = Number(process.env.HEDDLE_SEEDS ?? 8);

onEachAdapter((driver) => {
  it.for([...Array(SEEDS).keys()])(
    "agrees with the interpreter on random program %i",
    async (seed) => {
      const { features } = driver().info;
      const subgroupSize = seed % 4 === 0 ? 4 : driver().info.subgroupSize;
      const program = randomProgram(seed, {
        features,
        subgroups: "portable",
        variablePointers: seed % 2 === 1,
      });
      const buffers = program.buffers();
      await run(driver(), cloneModule(program.module), Object.values(buffers), {
        groups: program.groups,
        subgroupSize,
      });
      expect(buffers).toEqual(simulate(program, undefined, subgroupSize));
    },
  );
});
