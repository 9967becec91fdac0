import { expect, it } from "vitest";
import { openSim } from "../../../src/devices/sim/index.js";
import { trials } from "../../support/needs.js";
import { run, useCpu } from "./harness.js";
import { GROUPS, INPUT_WORDS, tangle } from "./tangle.js";

const driver = useCpu();
const input = Uint32Array.from({ length: INPUT_WORDS }, (_, at) => (at * at * 7 + 3) % 41);

it("agrees with the interpreter on random control flow, barriers and lane shapes", async () => {
  for (let seed = 0; seed < trials(36); seed++) {
    const { module, outputWords, subgroupSize } = tangle(seed);
    const [wanted, found] = await Promise.all(
      [openSim(), driver()].map(async (device) => {
        const launch = { groups: GROUPS, subgroupSize };
        const [, output] = await run(device, module, [input, new Uint32Array(outputWords)], launch);
        return new Uint32Array(output!);
      }),
    );
    expect(found, `seed ${seed}`).toEqual(wanted);
  }
});
