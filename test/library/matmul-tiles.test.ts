/** The kernels that only a GPU is given, run where there is none. */
import { describe, expect, it } from "vitest";
import { compileWithNvrtc } from "../../src/devices/cuda/nvrtc.js";
import { compile, open } from "../../src/index.js";
import {
  byCooperativeTiles,
  byMatrixVector,
  byRegisterTiles,
} from "../../src/library/device/matmul/methods.js";
import { shapesFor } from "../../src/library/tuning/matmul.js";
import { isLong, lacks } from "../support/needs.js";
import { expectExact, LAYOUTS, problemOf, UNIT } from "./matmul-support.js";

const [sim, cpu] = [await open("sim"), await open("cpu", { subgroupSize: 32, workers: 0 })];

function shapesOf(role, name = "cuda", family = "nvidia") {
  return shapesFor(role, { ...sim.info, name, asyncCopies: name === "cuda" }, { family });
}

/** Every row of the tables, or else the first for cuda. */
function tabled(...roles) {
  const all = ["cuda", "vulkan", "webgpu"].flatMap((name) =>
    roles.flatMap((role) => shapesOf(role, name)),
  );
  return isLong ? [...new Set(all)] : all.slice(0, 1);
}

describe("register tiles", () => {
  it.each(tabled("large", "small"))("multiply in the shape %j", async (tile) => {
    for (const layout of isLong ? LAYOUTS : LAYOUTS.slice(0, 1)) {
      const options = { m: tile.m + 4, n: tile.n + 8, k: 2 * tile.k + 4, ...layout };
      await expectExact(sim, options, (problem) => byRegisterTiles(problem, tile));
    }
  });

  it("load pairs along k, in bands of tiles", async () => {
    const tile = { m: 16, n: 32, k: 16, rows: 4, columns: 4, run: 2, occupancy: 1 };
    const options = { m: 164, n: 36, k: 20, type: "f16", transposeB: true };
    await expectExact(sim, options, (problem) => byRegisterTiles(problem, tile));
  });
});

describe("matrices times vectors", () => {
  it.each(["byRows", "byColumns"])("multiply %s in a GPU's shape", async (role) => {
    for (const shape of tabled(role)) {
      const options = { m: 140, n: 1, k: 1100, transposeA: role === "byColumns" };
      await expectExact(sim, options, (problem) => byMatrixVector(problem, shape));
    }
  });
});

describe("cooperative tiles", () => {
  const small = { m: 32, n: 32, k: 32, rows: 16, columns: 32, occupancy: 1 };
  const forms = LAYOUTS.flatMap((layout, index) => {
    return [2, 3, 4]
      .filter((stages) => isLong || stages === [3, 2, 2, 4][index])
      .map((stages) => ({ ...layout, stages }));
  });

  it.each(forms)(
    "multiply in $stages stages, transposed $transposeA and $transposeB",
    async (form) => {
      const { stages, ...layout } = form;
      const method = (problem) => byCooperativeTiles(problem, { ...small, stages }, UNIT);
      for (const size of [
        { m: 72, n: 40, k: 168 },
        { m: 8, n: 8, k: 8 },
        { m: 8, n: 32, k: 552 },
        { m: 32, n: 32, k: 32, batch: [1, 2] },
      ]) {
        await expectExact(sim, { type: "f16", ...layout, ...size }, method);
      }
    },
  );

  it.each(isLong ? LAYOUTS : LAYOUTS.slice(0, 1))("gather ragged rows: %j", async (layout) => {
    const method = (problem) => byCooperativeTiles(problem, { ...small, stages: 3 }, UNIT);
    await expectExact(cpu, { type: "f16", ...layout, m: 35, n: 67, k: 71 }, method);
    await expectExact(cpu, { type: "f16", ...layout, m: 1, n: 1, k: 1 }, method);
  });

  it("take other shapes of matrix and subgroup", async () => {
    const unit = { m: 8, n: 16, k: 8, subgroupSize: 16 };
    const method = (problem) => byCooperativeTiles(problem, { ...small, stages: 2 }, unit);
    await expectExact(sim, { type: "f16", transposeB: true, m: 41, n: 35, k: 48 }, method);
  });

  it.each(tabled("cooperativeLarge", "cooperativeSmall"))(
    "multiply in the shape %j",
    async (tile) => {
      const options = { type: "f16", m: tile.m + 8, n: tile.n, k: tile.stages * tile.k + 8 };
      await expectExact(sim, options, (problem) => byCooperativeTiles(problem, tile, UNIT));
    },
  );
});

describe.skipIf(lacks("nvrtc"))("the large tiles under NVRTC", () => {
  it("keep the order of their multiply-adds, and load 16 bytes at a time", () => {
    const problem = problemOf({ m: 4096, n: 4096, k: 4096 });
    const tile = { m: 64, n: 64, k: 16, rows: 8, columns: 8, run: 4, occupancy: 4 };
    const { code } = compile(byRegisterTiles(problem, tile).kernel(), { to: "cuda" });
    expect(code).not.toMatch(/fmaf\(.*fmaf\(/);
    const ptx = new TextDecoder().decode(compileWithNvrtc(code, { arch: "compute_90" }));
    const loads = ptx.match(/ld\.(global|shared|local)\S*/g);
    expect(loads.filter((load) => !load.includes(".v4."))).toEqual([]);
  });
});
