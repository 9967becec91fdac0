import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { load } from "../../../src/index.js";
import { describeDevices } from "../../support/devices.js";
import { lacks } from "../../support/needs.js";
import { MATMUL_LOG, MatmulProblem, specOf } from "../../support/reference/matmul.js";

describe.skipIf(lacks("shared"))("the GLSL section of the MoltenVK log", () => {
  describeDevices((getDevice) => {
    it("gives the right product", async () => {
      const kernel = load(readFileSync(MATMUL_LOG), { from: "glsl", spec: specOf("medium") });
      const problem = new MatmulProblem("medium", { m: 70, n: 37, k: 32 });
      expect(problem.worstError(await problem.run(getDevice(), kernel))).toBeLessThan(1e-4);
    });
  });
});
