import { describe, expect, it } from "vitest";
import type { Device } from "../../../src/index.js";
import { describeDevices } from "../../support/devices.js";
import { isLong, lacks } from "../../support/needs.js";
import { Hotsort, hotsortKernel, hotsortKeys, RECIPES } from "../../support/reference/hotsort.js";

async function expectSorts(device: Device, lengths: readonly number[]) {
  for (const length of lengths) {
    const keys = hotsortKeys(length);
    const expected = keys.toSorted();
    for (const recipe of RECIPES) {
      const sort = new Hotsort(device, keys);
      await sort.run(recipe);
      const firstWrong = (await sort.finish()).findIndex((key, at) => key !== expected[at]);
      expect(firstWrong, `${length} keys by the ${recipe} recipe`).toBe(-1);
    }
  }
}

/** Between them, these launch all 17 kernels. */
const EVERY_KERNEL = [1, 129, 500, 1000, 2049, 2304, 2500, 3000, 5000, 65_537, 2_097_153];

describe.skipIf(lacks("shared"))("hotsort.cl", () => {
  it("has 17 kernels, with the sizes that their attributes give", () => {
    const { entryPoints, reflection } = hotsortKernel("bs_4");
    expect(entryPoints).toHaveLength(17);
    expect(reflection).toMatchObject({
      workgroupSize: [128, 1, 1],
      subgroupSize: 8,
      workgroupBytes: 16_384,
    });
  });

  describeDevices((getDevice, name) => {
    // All the kernels take minutes to compile, so without a GPU that needs HEDDLE_LONG=1.
    let lengths = isLong || !lacks("gpu") ? EVERY_KERNEL : [name === "cpu" ? 65_537 : 200];
    if (name === "sim") lengths = [200, 2100];
    it(
      `sorts up to ${lengths.at(-1)} keys by both recipes`,
      () => expectSorts(getDevice(), lengths),
      600_000,
    );
  });
});
