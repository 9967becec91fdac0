/** Every kernel of matmul under the checker, with those that only a GPU is given. */
import { describe, expect, it, onTestFinished } from "vitest";
import { compileWithNvrtc } from "../../src/devices/cuda/nvrtc.js";
import { compile, open } from "../../src/index.js";
import {
  byCacheBlocks,
  byCooperativeTiles,
  byMatrixVector,
  byRegisterTiles,
} from "../../src/library/device/matmul/methods.js";
import { unitOf } from "../../src/library/device/matmul/plan.js";
import { shapesFor } from "../../src/library/tuning/matmul.js";
import { isLong, lacks, sampleOf } from "../support/needs.js";
import { runOnHost } from "../write/cuda/host.js";
import {
  expectExact,
  inputsOf,
  LAYOUTS,
  problemOf,
  referenceCell,
  UNIT,
} from "./matmul-support.js";

const findings = [];
const sim = await open("sim", { check: (found) => findings.push(...found) });

/** The inputs end with their last element, so that any read past it is found. */
async function expectClean(options, methodOf?) {
  await expectExact(sim, options, { methodOf, spare: 0 });
  expect(findings.splice(0)).toEqual([]);
}

/** `brief` stands in for the rows of NVIDIA's tables, which take seconds each. */
function tabled(brief, ...roles) {
  const rows = ["cuda", "vulkan", "webgpu"].flatMap((name) => {
    const info = { ...sim.info, name, asyncCopies: name === "cuda" };
    return roles.flatMap((role) => shapesFor(role, info, { family: "nvidia" }));
  });
  return isLong ? [...new Set([...brief, ...rows])] : brief;
}

describe("the checker finds nothing", () => {
  it.each([
    { m: 1, n: 1, k: 1 },
    { m: 36, n: 20, k: 12, batch: [2, 1] },
    { m: 35, n: 33, k: 9, transposeB: true },
    { m: 3, n: 2, k: 140, transposeA: true },
    { m: 9, n: 1, k: 75 },
    { m: 1, n: 67, k: 70, type: "f16" },
  ])("in the call %j", (options) => expectClean(options));

  const inRegisters = [
    { m: 32, n: 32, k: 16, rows: 8, columns: 4, run: 4, occupancy: 1 },
    { m: 16, n: 64, k: 16, rows: 4, columns: 8, run: 2, occupancy: 1 },
  ];
  it.each(tabled(inRegisters, "large", "small"))("in register tiles of %j", async (tile) => {
    for (const layout of sampleOf(LAYOUTS, 4, tile.run / 2 - 1)) {
      // The lowest tiles make more than one band.
      const m = tile.m === 16 ? 148 : tile.m + 4;
      const options = { m, n: tile.n + 4, k: tile.k + 4, ...layout };
      await expectClean(options, (problem) => byRegisterTiles(problem, tile));
    }
  });

  it.each(sampleOf(LAYOUTS, 4, 1))("in the blocks of cpu, with %j", async (layout) => {
    const tile = { m: 8, n: 16, k: 8, columns: 8, occupancy: 1 };
    const options = { m: 13, n: 19, k: 18, ...layout };
    await expectClean(options, (problem) => byCacheBlocks(problem, tile));
  });

  it.each(["byRows", "byColumns"])("in a matrix times a vector, %s", async (role) => {
    const brief = [1, 2].map((lines) => ({ lines, lanes: lines ** 2, runs: 2, occupancy: 1 }));
    for (const shape of tabled(brief, role)) {
      const k = 9 * shape.lanes * shape.runs + 4;
      const options = { m: 44, n: 1, k, transposeA: role === "byColumns" };
      await expectClean(options, (problem) => byMatrixVector(problem, shape));
    }
  });

  const small = { m: 32, n: 32, k: 32, rows: 16, columns: 32, occupancy: 1 };
  const staged = [2, 3].map((stages) => ({ ...small, stages }));
  const cooperative = tabled(staged, "cooperativeLarge", "cooperativeSmall");
  it.each(cooperative)("in cooperative tiles of %j", { timeout: 600_000 }, async (tile) => {
    const method = (problem) => byCooperativeTiles(problem, tile, UNIT);
    for (const layout of sampleOf(LAYOUTS, 4, tile.stages === 2 ? 3 : 0)) {
      const sizes = [
        { m: tile.m + 8, n: tile.n, k: tile.stages * tile.k + 8 },
        { m: 35, n: 9, k: 13, batch: [1, 2] },
        { m: 1, n: 1, k: tile === staged[1] ? 513 : 1 },
      ];
      for (const size of sizes) await expectClean({ type: "f16", ...layout, ...size }, method);
    }
  });

  it("with other shapes of matrix and subgroup", async () => {
    const unit = { m: 8, n: 16, k: 8, subgroupSize: 16 };
    const tile = { m: 16, n: 16, k: 16, rows: 8, columns: 16, stages: 2, occupancy: 1 };
    const options = { type: "f16", transposeB: true, m: 25, n: 20, k: 40 };
    await expectClean(options, (problem) => byCooperativeTiles(problem, tile, unit));
  });
});

describe.skipIf(lacks("lavapipe"))("under Vulkan", () => {
  it.each(sampleOf(LAYOUTS, 4, 2))(
    "a driver's own cooperative matrices agree: %j",
    async (layout) => {
      const device = await open("vulkan", { adapter: "llvmpipe" });
      onTestFinished(() => device.close());
      const tile = { m: 16, n: 8, k: 16, rows: 8, columns: 8, stages: 2, occupancy: 1 };
      const methodOf = (problem) => byCooperativeTiles(problem, tile, unitOf(device.info));
      await expectExact(device, { type: "f16", m: 27, n: 20, k: 45, ...layout }, { methodOf });
    },
  );
});

describe.skipIf(lacks("nvrtc", "cxx"))("as CUDA", () => {
  it("register tiles keep the order of their multiply-adds, and load 16 bytes at a time", () => {
    const problem = problemOf({ m: 64, n: 64, k: 64, transposeA: true });
    const tile = { m: 32, n: 64, k: 4, rows: 8, columns: 8, run: 1, occupancy: 1 };
    const { code } = compile(byRegisterTiles(problem, tile).kernel(), { to: "cuda" });
    expect(code).not.toMatch(/fmaf\(.*fmaf\(/);
    const ptx = new TextDecoder().decode(compileWithNvrtc(code, { arch: "compute_90" }));
    const loads = ptx.match(/ld\.(global|shared|local)\S*/g);
    expect(loads.filter((load) => !load.includes(".v4."))).toEqual([]);
  });

  it("cooperative tiles are right on the host, under the PTX ISA's rules", () => {
    const tile = { m: 32, n: 32, k: 32, rows: 16, columns: 32, stages: 3, occupancy: 1 };
    const [m, n, k] = [tile.m + 8, tile.n, tile.stages * tile.k + 8];
    const cases = sampleOf(LAYOUTS, 4, 1).map((layout) => {
      const problem = problemOf({ type: "f16", m, n, k, ...layout });
      const [a, b] = inputsOf(problem);
      const c = new Float32Array(m * n);
      const launch = {
        ...compile(byCooperativeTiles(problem, tile, UNIT).kernel(), { to: "cuda" }),
        buffers: [a.data, b.data, c],
        push: Uint32Array.of(m, n, k, 1, 1, 1, 1, k),
        groups: [2],
      };
      const expected = c.map((_, cell) => referenceCell(problem, a.values, b.values, cell)[0]);
      return { launch, c, expected };
    });
    runOnHost(cases.map(({ launch }) => launch));
    for (const { c, expected } of cases) expect(c).toEqual(expected);
  });
});
