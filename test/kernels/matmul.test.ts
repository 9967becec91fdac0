import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { compile, load, open } from "../../src/index.js";
import { describeDevices } from "../support/devices.js";
import { isLong, lacks, sampleOf } from "../support/needs.js";
import {
  loadMatmul,
  MATMUL_LOG,
  MatmulProblem,
  type Shape,
  TILE_SETS,
  type TileSet,
} from "../support/reference/matmul.js";
import { complaints } from "../write/spirv/validator.js";

const TILES = Object.keys(TILE_SETS) as TileSet[];

const SHAPES: Record<string, Shape> = {
  "ragged tiles": { m: 100, n: 37, k: 48 },
  "one cell": { m: 1, n: 1, k: 16 },
  "split-k": { m: 70, n: 33, k: 64, splits: 4 },
  "batch broadcast": { m: 40, n: 20, k: 16, batchA: [2, 1], batchB: [4, 2] },
};

/** The README's own cases, which are too slow for an interpreter in every run. */
const LARGE_SHAPES: Record<string, Shape> = {
  "whole tiles": { m: 128, n: 128, k: 64 },
  "a long k": { m: 256, n: 128, k: 1024 },
  "both batch dimensions": { m: 40, n: 20, k: 64, splits: 2, batchA: [2, 2], batchB: [4, 6] },
};

describe.skipIf(lacks("shared"))("the reference matmul", () => {
  describeDevices((device, name, isBrief) => {
    test.each(sampleOf(TILES, isBrief && name === "webgpu" ? 3 : 1))(
      "gives the right product with the %s tiles",
      async (tiles) => {
        const kernel = loadMatmul(tiles);
        const isFull = isLong || device().info.gpu;
        const shapes = isFull ? { ...SHAPES, ...LARGE_SHAPES } : SHAPES;
        for (const [title, shape] of Object.entries(shapes)) {
          const problem = new MatmulProblem(tiles, shape);
          expect(problem.worstError(await problem.run(device(), kernel)), title).toBeLessThan(1e-4);
        }
      },
    );
  });

  test("runs the same from its IR text", async () => {
    const device = await open("sim");
    const kernel = load(compile(loadMatmul("small"), { to: "ir" }).code);
    const problem = new MatmulProblem("small", SHAPES["ragged tiles"]!);
    expect(problem.worstError(await problem.run(device, kernel))).toBeLessThan(1e-4);
    device.close();
  });

  test("is stopped on sim where its default constants make a loop endless", async () => {
    const device = await open("sim");
    const problem = new MatmulProblem("medium", SHAPES["one cell"]!);
    const running = problem.run(device, load(readFileSync(MATMUL_LOG)));
    await expect(running).rejects.toMatchObject({ code: "limit", line: expect.any(Number) });
    device.close();
  });

  test.skipIf(lacks("spirvTools")).each(TILES)("is valid SPIR-V with the %s tiles", (tiles) => {
    const { code } = compile(loadMatmul(tiles), { to: "spirv" });
    expect(complaints(new Uint32Array(code.slice().buffer))).toBe("");
  });
});
