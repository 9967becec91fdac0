/** What the CUDA target does only for speed. */
import { expect, it } from "vitest";
import { compileWithNvrtc } from "../../../src/devices/cuda/nvrtc.js";
import { compile, kernel, load, readWrite, u32 } from "../../../src/index.js";
import { lacks } from "../../support/needs.js";

const voter = kernel(
  { workgroupSize: 64, occupancy: 3, args: { x: readWrite(u32) } },
  (t, { x }) => {
    const own = x[t.localIndex];
    x[t.localIndex] = t.subgroup.ballot((own & 4) !== 0).x + t.subgroup.ballot(own > 9).x;
  },
);

it("keeps a kernel's occupancy through the IR's text, as its second launch bound", () => {
  const reread = load(compile(voter, { to: "ir" }).code, { from: "ir" });
  expect(compile(reread, { to: "cuda" }).code).toContain("__launch_bounds__(64, 3)");
  expect(() => kernel({ workgroupSize: 1, occupancy: 0 }, () => {})).toThrow("from 1 to 32, not 0");
});

it("votes on the word itself only for a test of bits", () => {
  const { code } = compile(voter, { to: "cuda" });
  expect(code).toMatch(/hd_ballot\(0xffffffffu, own & 4u\)/);
  expect(code).toMatch(/__ballot_sync\(0xffffffffu, own > 9u\)/);
});

it.skipIf(lacks("nvrtc"))("passes both through NVRTC", () => {
  const ptx = compileWithNvrtc(compile(voter, { to: "cuda" }).code, { arch: "compute_90" });
  expect(new TextDecoder().decode(ptx)).toMatch(/\.minnctapersm 3[\s\S]*vote\.sync\.ballot/);
});
