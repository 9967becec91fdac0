/** Each kind of finding on small kernels, beside the sound kernels that look most like them. */
import { describe, expect, it } from "vitest";
import { check, kernel, load, readWrite, u32 } from "../../src/index.js";
import { kindsOf } from "./support.js";

/** Two workgroups of 16. `x` is 32 zeros, and `shared` is coherent. */
function checkBody(body: string, launch = {}) {
  const shared = readWrite(u32, { coherent: true });
  const args = { x: readWrite(u32), shared, flags: readWrite(u32) };
  const text = `(t, { x, shared, flags }) => {
    const i = t.globalId.x, l = t.localIndex, g = t.groupId.x, tile = t.workgroupArray(t.u32, 16);
    ${body}
  }`;
  const arrays = Object.keys(args).map((name) => [name, new Uint32Array(32)]);
  const built = kernel({ workgroupSize: 16, args, unchecked: true }, text);
  return check(built, Object.fromEntries(arrays), { groups: 2, stepLimit: 1e6, ...launch });
}

function checkGlsl(body: string, launches = true) {
  const source = `#version 450
    #extension GL_KHR_shader_subgroup_ballot : require
    layout(local_size_x = 16) in;
    layout(binding = 0) coherent buffer Out { uint x[]; };
    shared uint tile[16];
    void main() {
      uint i = gl_GlobalInvocationID.x, l = gl_LocalInvocationIndex;
      ${body}
    }`;
  const loaded = load(source, { name: "k.comp" });
  return launches ? check(loaded, { "0.0": new Uint32Array(32) }, { groups: 2 }) : check(loaded);
}

function cases(checkOne, rows: [expected: string, body: string][]) {
  it.each(rows)("finds %j in %s", async (expected, body) => {
    expect(kindsOf(await checkOne(body)).join(", ")).toBe(expected);
  });
}

const RELEASE = `{ order: "release" }`;
const ACQUIRE = `{ order: "acquire" }`;
/** The second workgroup reads what the first wrote, if it sees the flag. */
const passing = (send: string, receive: string, data = "shared") => `
  if (i === 0) { ${data}[0] = 7; ${send} }
  if (i === 16 && ${receive}) x[1] = ${data}[0];`;
const sees = (options = "") => `t.atomic.load(flags, 0, ${options}) === 1`;
const seesAndFences = `${sees()} && (t.fence(), true)`;
/** The workgroup that finishes last reads what all wrote. */
const lastDone = (before: string, after: string) => `
  shared[i] = i; ${before}
  if (l === 0) { tile[0] = t.atomic.add(flags, 0, 1); }
  t.barrier({ memory: "workgroup" });
  if (tile[0] === 1) { ${after} x[l] = shared[l] + shared[l + 16]; }`;

describe("races", () => {
  cases(checkBody, [
    ["", "tile[l] = i; t.barrier(); x[i] = tile[15 - l];"],
    ["race", "tile[l] = i; x[i] = tile[l ^ 1];"],
    ["race", "x[i] = tile[l ^ 1]; tile[l] = i;"],
    ["", "tile[l] = i; t.subgroup.barrier(); x[i] = tile[l ^ 1];"],
    ["race", "tile[l] = i; t.subgroup.shuffleXor(i, 1); x[i] = tile[l ^ 1];"],
    ["race", `x[i] = i; t.barrier({ scope: "subgroup" }); flags[i] = x[i ^ 8] & 0;`],
    ["race", `x[i] = i; t.barrier({ scope: "device" }); flags[i] = x[i ^ 16];`],
    ["", "t.view(x, t.u8)[i] = t.u8(i);"],
    ["race", "if (i === 0) x[0] = 1; if (i === 1) t.view(x, t.u16)[1] = t.u16(9);"],
    ["", "t.atomic.add(x, 0, i);"],
    ["race", "t.atomic.add(x, 0, i); if (i === 31) x[1] = x[0];"],
    ["race", `t.atomic.add(x, 0, i, { scope: "workgroup" });`],
    ["", `t.atomic.add(x, g, i, { scope: "workgroup" });`],
    ["", "t.atomic.compareExchange(x, 0, 5, 6); flags[i] = x[0];"],
    ["race note", "x[0] = 1;"],
    ["race, race note", "x[0] = g;"],
    ["race", "if (i === 0) x[1] = x[0]; x[0] = 1;"],
  ]);
});

describe("release and acquire", () => {
  cases(checkBody, [
    ["", passing(`t.atomic.store(flags, 0, 1, ${RELEASE});`, sees(ACQUIRE))],
    ["", passing("t.fence(); t.atomic.store(flags, 0, 1);", seesAndFences)],
    ["race", passing("t.atomic.store(flags, 0, 1);", sees(ACQUIRE))],
    ["race", passing(`t.atomic.store(flags, 0, 1, ${RELEASE});`, sees())],
    ["race", passing("t.atomic.store(flags, 0, 1); t.fence();", seesAndFences)],
    [
      "race",
      passing(`t.fence({ scope: "workgroup" }); t.atomic.store(flags, 0, 1);`, seesAndFences),
    ],
    [
      "race",
      passing(`t.fence({ memory: "workgroup" }); t.atomic.store(flags, 0, 1);`, seesAndFences),
    ],
    ["race", passing(`t.atomic.store(flags, 0, 1, ${RELEASE});`, `(${sees(ACQUIRE)} || true)`)],
    ["race note", passing(`t.atomic.store(flags, 0, 1, ${RELEASE});`, sees(ACQUIRE), "x")],
    ["", lastDone(`t.fence(); t.barrier({ memory: "workgroup" });`, "t.fence();")],
    ["", lastDone("t.barrier(); if (l === 0) t.fence();", "t.fence();")],
    ["race", lastDone("t.fence();", "t.fence();")],
    ["race", lastDone("t.fence(); t.barrier();", "")],
  ]);

  it("follows a release through other workgroups' updates, and through their acquires", async () => {
    const chain = kernel(
      { workgroupSize: 4, args: { x: readWrite(u32, { coherent: true }), turn: readWrite(u32) } },
      (t, { x, turn }) => {
        x[t.globalId.x] = 1;
        if (t.atomic.add(turn, 0, 1, { order: "acquireRelease" }) + 1 < x.length) return;
        for (const at of t.range(1, x.length)) x[0] += x[at];
      },
    );
    const args = { x: new Uint32Array(8000), turn: new Uint32Array(1) };
    expect(kindsOf(await check(chain, args, { threads: 8000 }))).toEqual([]);
  });
});

describe("GLSL's barriers", () => {
  cases(checkGlsl, [
    ["", "x[i] = i; memoryBarrierBuffer(); barrier(); tile[l] = x[i ^ 1u];"],
    ["race", "x[i] = i; barrier(); tile[l] = x[i ^ 1u];"],
    ["race", "x[i] = i; barrier(); memoryBarrierBuffer(); tile[l] = x[i ^ 1u];"],
    ["race", "memoryBarrierBuffer(); x[i] = i; barrier(); tile[l] = x[i ^ 1u];"],
    ["", "if (l == 0u) { x[i] = i; groupMemoryBarrier(); } barrier(); tile[l] = x[i - l];"],
  ]);
});

describe("bounds", () => {
  cases(checkBody, [
    ["out-of-bounds", "x[i + 1] = 1;"],
    ["out-of-bounds", "flags[i] = x[i - 1];"],
    ["out-of-bounds", "x[i + 1];"],
    ["out-of-bounds", "t.atomic.add(x, i * 2, 1);"],
    ["out-of-bounds", "x[i] = t.localArray(t.u32, 4)[l];"],
    ["out-of-bounds", "x[i] = t.vec4(i)[l];"],
    ["out-of-bounds", "x[i] = t.localArray(t.array(t.u32, 4), 4)[0][l];"],
    ["", "if (i > 0) flags[i] = x[i - 1];"],
  ]);

  it("follows a pointer that has moved more often than the stack is deep", async () => {
    const moves = "p++;".repeat(15_000);
    const source = `kernel void k(global uint *x) { global uint *p = x; ${moves} *p = 1; }`;
    const args = { x: new Uint32Array(15_000) };
    const { findings } = await check(load(source), args, { groups: 1, workgroupSize: 1 });
    expect(findings).toMatchObject([{ kind: "out-of-bounds", variable: "x", index: 15_000 }]);
  });
});

describe("undefined values", () => {
  const half = "if (l < 8) tile[l] = l; const v = tile[l];";
  cases(checkBody, [
    ["uninitialized", `${half} x[i] = v + 1;`],
    ["uninitialized", `${half} if (v > 3) x[i] = 1;`],
    ["uninitialized", `${half} flags[i] = x[v & 1];`],
    [
      "uninitialized",
      `${half} x[i] = t.subgroup.reduce(t.subgroup.shuffleXor(v, 1), "min", { cluster: 4 });`,
    ],
    ["uninitialized", "t.atomic.add(tile, 0, 1); t.barrier(); x[i] = tile[0];"],
    ["uninitialized", "if (g === 0) tile[l] = 1; x[i] = tile[l];"],
    ["", `${half} if (l < 8) x[i] = v;`],
    ["", `${half} x[i] = t.select(l < 8, v * 2, 0);`],
    ["", `${half} if ((l < 8) & (v > 3)) x[i] = 1;`],
    ["", `${half} const own = t.localArray(t.u32, 2); own[l & 1] = v; x[i] = own[~l & 1];`],
    [
      "uninitialized",
      `${half} const own = t.localArray(t.u32, 2); own[l & 1] = v; x[i] = own[l & 1];`,
    ],
    ["", `${half} const sum = t.subgroup.inclusiveScan(v); if (l < 4) x[i] = sum;`],
    ["", "t.view(tile, t.u8)[l * 4 + 1] = t.u8(l); x[i] = (tile[l] >>> 8) & 255;"],
    ["uninitialized", "t.view(tile, t.u8)[l * 4 + 1] = t.u8(l); x[i] = (tile[l] >>> 8) & 511;"],
    ["", "x[i] = t.workgroupArray(t.u32, 16, { zeroed: true })[l];"],
    ["undefined-operation", "t.idiv(i, x[i]);"],
    ["undefined-operation", "x[i] = t.u32(1) << (l + 17);"],
    ["", "x[i] = t.select(l < 15, t.u32(1) << (l + 17), 0);"],
    ["undefined-operation", "x[i] = t.u32(t.f32(l) - 2);"],
    ["undefined-operation", "x[i] = t.extractBits(i, l, 18);"],
    ["undefined-operation", "if (l % 2 === 0) x[i] = t.subgroup.shuffleXor(i, 1);"],
    ["", "const v = t.subgroup.shuffleUp(i, 1); if (t.laneId > 0) x[i] = v - v;"],
  ]);
  cases(checkGlsl, [
    ["uninitialized", "uint v; if (l < 8u) v = l; x[i] = v;"],
    ["", "uint v; if (l < 8u) v = l; uint w = v; if (l < 4u) x[i] = w;"],
    ["uninitialized", "for (uint k = 0u; k < 2u; k++) { uint v; if (k == 0u) v = 1u; x[i] += v; }"],
    ["", "uvec2 v; v.y = i; x[i] = (v + 1u).y;"],
    ["uninitialized", "uint own[4]; own[l & 1u] = i; x[i] = own[l & 3u];"],
  ]);
});

describe("what invocations must do together", () => {
  cases(checkBody, [
    ["divergent-barrier", "if (l < 8) t.barrier();"],
    ["divergent-barrier", "if (i > 20) return; t.barrier();"],
    ["divergent-barrier", "if (t.subgroupId === 0) t.barrier(); else t.barrier();"],
    [
      "divergent-barrier",
      "for (const k of t.range(t.subgroupCount)) if (k === t.subgroupId) t.barrier();",
    ],
    ["", "if (g === 0) t.barrier(); for (const _ of t.range(x[0] + 2)) t.barrier();"],
    ["non-uniform-operand", "x[i] = t.subgroup.broadcast(i, l & 1) & 0;"],
    ["", "x[i] = t.subgroup.broadcast(i, l >>> 4) & 0;"],
    ["", "x[i] = t.subgroup.quadBroadcast(i, l >>> 2);"],
    ["subgroup-size note", "x[i] = t.subgroup.reduce(i);"],
  ]);
});

describe("hangs", () => {
  const waitFor = (flag) => `while (t.atomic.load(flags, ${flag}) === 0);`;
  const afterTicket = `if (l === 0) { const own = t.atomic.add(x, 0, 1);
    if (own > 0) ${waitFor("own - 1")} t.atomic.store(flags, own, 1); }`;
  const locked = `while (t.atomic.exchange(flags, 0, 1, ${ACQUIRE}) === 1);
    shared[0] += 1; t.atomic.store(flags, 0, 0, ${RELEASE});`;
  cases(checkBody, [
    ["hang", "for (let k = l; k < 16; k += x[0]) tile[l] = k;"],
    ["hang", "for (let k = l; k !== 17; k += 2) x[i] = k;"],
    ["hang", `if (i === 31) t.atomic.store(flags, 0, 1); if (i === 0) ${waitFor(0)}`],
    ["hang", `if (i === 0) t.atomic.store(flags, 0, 1); if (i === 31) ${waitFor(0)}`],
    ["hang", afterTicket],
    ["hang", `if (l === 0) { ${locked} }`],
    [
      "",
      `if (i === 0) t.atomic.store(flags, 0, 1);
      for (let k = t.u32(0); i === 31 && k < 100 && t.atomic.load(flags, 0) === 0; k++);`,
    ],
    [
      "",
      `for (let old = t.atomic.load(x, 0); ; ) {
      const seen = t.atomic.compareExchange(x, 0, old, old + 1);
      if (seen === old) break; old = seen; }`,
    ],
  ]);

  it("finds a lock among lanes at just the sizes that put two contenders in one subgroup", async () => {
    const { findings } = await checkBody(`if (l % 8 === 0) { ${locked} }`, { groups: 1 });
    expect(findings).toMatchObject([{ kind: "hang", subgroupSizes: [16, 32, 64, 128] }]);
  });
});

describe("without a launch", () => {
  cases(
    (body) => checkGlsl(body, false),
    [
      ["", "tile[l] = i; barrier(); x[i] = tile[15u - l];"],
      ["divergent-barrier", "if (l < 8u) barrier();"],
      ["divergent-barrier", "if (l == 3u) return; barrier();"],
      ["divergent-barrier", "for (uint k = 0u; k < l; k++) barrier();"],
      ["divergent-barrier note", "if (i >= x[0]) return; barrier();"],
      ["", "if (gl_WorkGroupID.x > 3u) return; for (uint k = 0u; k < 4u; k++) barrier();"],
      ["non-uniform-operand", "x[i] = subgroupBroadcast(i, l & 3u);"],
      ["", "if (l < 4u) x[i] = subgroupBroadcast(i, l / 4u);"],
      ["non-uniform-operand note", "x[i] = subgroupBroadcast(i, x[i]);"],
      ["out-of-bounds", "x[i] = tile[l + 1u];"],
      ["", "if (l == 15u) return; x[i] = tile[l + 1u];"],
      ["", "if (l < x[0]) x[i] = tile[l + 1u];"],
      ["", "for (uint k = 0u; k < 4u; k++) if (l + k == 16u) return; x[i] = tile[l + 3u];"],
      ["undefined-operation", "x[i] = 7u / l;"],
      ["undefined-operation", "x[i] = (uvec2(7u) / uvec2(1u, l)).y;"],
      ["uninitialized", "uint v; x[i] = v;"],
    ],
  );
});

describe("the faults that other projects shipped", () => {
  function checkWgsl(size: number, body: string, launch = {}) {
    const source = `enable subgroups;
      @group(0) @binding(0) var<storage, read_write> o: array<u32>;
      var<workgroup> tile: array<u32, 4>;
      @compute @workgroup_size(${size})
      fn main(@builtin(local_invocation_index) lid: u32 ${launch.ids ?? ""}) { ${body} }`;
    return check(load(source), { o: new Uint32Array(128) }, { groups: 1 });
  }

  it("a tile that assumes the subgroup size is out of bounds below it, and races above", async () => {
    const ids = ", @builtin(subgroup_id) id: u32, @builtin(subgroup_invocation_id) lane: u32";
    const { findings } = await checkWgsl(128, "o[id * 32u + lane] += 1u;", { ids });
    const sizesOf = (kind) => findings.find((found) => found.kind === kind).subgroupSizes;
    expect([sizesOf("out-of-bounds"), sizesOf("race")]).toEqual([[4, 8, 16], [64]]);
  });

  it("each lane leaves after as many barriers as its id", async () => {
    const body = "for (uint k = 0u; ; k++) { if (k >= l) break; barrier(); }";
    expect(kindsOf(await checkGlsl(body))).toEqual(["divergent-barrier"]);
  });

  it("workgroupBarrier does not order storage, and the hint says so", async () => {
    const body = (barrier) => `o[lid] = lid; ${barrier}(); o[64u + lid] = o[lid ^ 1u];`;
    const { findings } = await checkWgsl(64, body("workgroupBarrier"));
    expect(findings).toMatchObject([{ kind: "race", severity: "error", variable: "o", count: 64 }]);
    expect(findings[0].hint).toMatch(/barrier on line 5 .* does not order storage/);
    expect(kindsOf(await checkWgsl(64, body("storageBarrier")))).toEqual([]);
  });

  it.each([
    ["error", "if (i === 0) { x[0] = 1; x[0] = 2; } if (i === 16) x[0] = 2;"],
    ["error", "if (l === 0) { tile[0] = 1; tile[0] = 2; } if (l === 9) tile[0] = 2;"],
    ["note", "if (l === 0) tile[0] = 1; t.barrier(); tile[0] = 2;"],
  ])("storing a cell's value again is an %s in %s", async (severity, body) => {
    expect((await checkBody(body)).findings).toMatchObject([{ kind: "race", severity }]);
  });

  it("many invocations store one value, and WGSL's workgroup memory starts as zeros", async () => {
    const { findings } = await checkWgsl(32, "o[0] = tile[1] + 1u;");
    expect(findings).toMatchObject([
      { kind: "race", severity: "note", sameValue: true, count: 31 },
    ]);
  });
});
