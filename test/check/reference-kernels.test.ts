/** The hazards that the README of the reference kernels lists, and no others. */
import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { check, type Finding, load, open } from "../../src/index.js";
import { lacks, sharedPath } from "../support/needs.js";
import { hotsortKernel, hotsortKeys } from "../support/reference/hotsort.js";
import { loadMatmul, MATMUL_LOG, MatmulProblem, specOf } from "../support/reference/matmul.js";
import { MERGE_TYPES, prepareMerges, stableOrder } from "../support/reference/mergepath.js";
import { expectNone, kindsOf } from "./support.js";

const textOf = (name) => readFileSync(sharedPath("kernels", name), "utf8");
const total = (findings: Finding[]) => findings.reduce((sum, { count }) => sum + count, 0);

describe.skipIf(lacks("shared"))("the Slang kernel", () => {
  it("makes 63 bad reads in each group, and races", async () => {
    const args = { "0.0": new Float32Array(768), "0.1": new Float32Array(768) };
    const { findings } = await check(load(textOf("groupshared.slang-ir")), args, { groups: 3 });
    expect(findings).toMatchObject([
      { kind: "out-of-bounds", line: 46, count: 3 * 63 },
      { kind: "race", line: 51, other: { line: 46 } },
    ]);
  });
});

describe.skipIf(lacks("shared"))("the matmul", () => {
  /** The operands have no rows to spare. */
  function checkProduct(kernel, tiles, m, n, k) {
    const { a, b, outputLength, push, groups } = new MatmulProblem(tiles, { m, n, k });
    const args = { "0.0": a.subarray(0, m * k), "0.1": b.subarray(0, n * k), push };
    return check(kernel, { ...args, "0.2": new Float32Array(outputLength) }, { groups });
  }

  it.each([
    ["small", 64],
    ["medium", 64],
    ["large", 128],
  ])("has no finding on whole %s tiles", async (tiles, size) => {
    expectNone((await checkProduct(loadMatmul(tiles), tiles, size, size, 32)).findings);
  });

  it("hangs on its default constants", async () => {
    const { findings } = await checkProduct(load(readFileSync(MATMUL_LOG)), "medium", 64, 64, 16);
    expect(findings).toMatchObject([
      { kind: "hang", message: expect.stringMatching(/never ends/) },
    ]);
  });

  it("reads past a partial tile", async () => {
    for (const [m, n, reads] of [
      [31, 32, 16],
      [32, 30, 32],
    ]) {
      const result = await checkProduct(loadMatmul("small"), "small", m, n, 16);
      expect([kindsOf(result), total(result.findings)]).toEqual([["out-of-bounds"], reads]);
    }
  });

  it("races without its second barrier", async () => {
    const lines = textOf("matmul.spvasm").split("\n");
    const second = lines.findLastIndex((line) => line.includes("OpControlBarrier"));
    const kernel = load(lines.toSpliced(second, 1).join("\n"), { spec: specOf("medium") });
    expect(kindsOf(await checkProduct(kernel, "medium", 64, 64, 32))).toEqual(["race"]);
  });
});

describe.skipIf(lacks("shared"))("HotSort", () => {
  function checkKernel(name, threads, subgroupSize?) {
    const vout = hotsortKeys(4096);
    const args = name.startsWith("bs") ? { vin: vout.slice(), vout } : { vout };
    return check(hotsortKernel(name), args, { threads, subgroupSize });
  }

  it("has no finding in thirteen kernels", async () => {
    const launches = { bc_0: 16, hm_1: 128, transpose: 16 };
    for (const at of [0, 1, 2, 3, 4]) {
      Object.assign(launches, { [`bs_${at}`]: 16 * 2 ** at, [`fm_1_${at}`]: 128 });
    }
    for (const [name, threads] of Object.entries(launches)) {
      expectNone((await checkKernel(name, threads)).findings);
    }
  });

  it.each([
    [1, 11756, 128],
    [2, 12297, 384],
    [3, 12874, 896],
    [4, 13489, 1920],
  ])("fences only local memory in bc_%i, on line %i", async (level, line, races) => {
    const result = await checkKernel(`bc_${level}`, 8 * 2 ** level);
    expect([kindsOf(result), total(result.findings)]).toEqual([["race"], races]);
    for (const { hint } of result.findings) expect(hint).toContain(`barrier on line ${line}`);
  });

  it("races in local memory in subgroups of 16", async () => {
    const { findings } = await checkKernel("bs_2", 32, 16);
    expect(findings).toContainEqual(expect.objectContaining({ kind: "race", variable: "shared" }));
    expect(findings.at(-1)).toMatchObject({ kind: "subgroup-size", subgroupSizes: [16] });
  });
});

describe.skipIf(lacks("shared"))("the ballot kernel", () => {
  it("races, and has 20 broadcasts that never run and could not", async () => {
    const kernel = load(textOf("ballot.glslang.txt"));
    const buffers = [0, 1, 2, 3].map(() => new Uint8Array(96));
    const launched = await check(kernel, { "0.0": buffers }, { groups: 1 });
    expect(kindsOf(launched)).toContain("race");
    for (const { findings } of [launched, await check(kernel)]) {
      const broadcasts = findings.filter(({ kind }) => kind === "non-uniform-operand");
      expect(broadcasts).toMatchObject(Array(20).fill({ severity: "error", count: 0 }));
    }
  });
});

describe.skipIf(lacks("shared"))("the merge pass", () => {
  it("has no finding in a whole sort", async () => {
    const findings: Finding[] = [];
    const device = await open("sim", { check: (found) => findings.push(...found) });
    const kernel = load(textOf("mergepath.renamed.tir"), { types: MERGE_TYPES });
    const keys = Float32Array.from({ length: 2100 }, (_, at) => (at * 7919) % 1009);
    const merges = prepareMerges(device, kernel, keys);
    await merges.run();
    expect(await merges.indices.read()).toEqual(stableOrder(keys));
    expectNone(findings);
  });
});
