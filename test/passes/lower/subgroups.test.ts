import { describe, expect, it } from "vitest";
import type { Module } from "../../../src/ir/module.js";
import { walk } from "../../../src/ir/rewrite.js";
import { useWarpOps } from "../../../src/passes/cuda/warp-ops.js";
import { scalarize } from "../../../src/passes/lower/scalarize.js";
import { emulateSubgroups } from "../../../src/passes/lower/subgroups/emulate-subgroups.js";
import { fixSubgroupSize } from "../../../src/passes/lower/subgroups/fix-subgroup-size.js";
import { narrowSubgroups } from "../../../src/passes/lower/subgroups/narrow-subgroups.js";
import { cleanUp } from "../../../src/passes/optimize.js";
import { bodyOf, count, expectSameMeaning, kernel, lines, lowered, run } from "./support.js";

const VALUES = `%square: u32 = mul %id, %id
  %x: u32 = xor %square, u32(37)
  %third: u32 = rem %id, u32(3)
  %some: bool = ne %third, u32(0)`;

const fromBallot = (op: string) => `%v: vec4<u32> = ${op}\n%r: u32 = dot %v, vec4<u32>(1, 3, 5, 7)`;
const fromBool = (op: string) => `%v: bool = ${op}\n%r: u32 = convert %v`;
const typed = (type: string, op: string) => {
  return `%t: ${type} = convert %x\n%v: ${type} = ${op}\n%r: u32 = convert %v`;
};

/** Each leaves `%r`, and is defined whichever lanes are active. */
const ANYWHERE = [
  ...["laneId", "subgroupId", "subgroupCount", "subgroupSize", "subgroup.broadcastFirst %x"].map(
    (op) => `%r: u32 = ${op}`,
  ),
  ...["Eq", "Lt", "Le", "Gt", "Ge"].map((kind) => fromBallot(`laneMask${kind}`)),
  ...["%some", "true"].map((holds) => fromBallot(`subgroup.ballot ${holds}`)),
  ...["bitCount", "findLsb", "findMsb"].map((op) => `%r: u32 = ballot.${op} vec4<u32>(6, 1, 1, 8)`),
  ...["elect", "all %some", "any %some", "allEqual %third"].map((op) => fromBool(`subgroup.${op}`)),
  fromBool("subgroup.exclusiveScan %some [combine xor]"),
  ...["reduce", "inclusiveScan", "exclusiveScan"].flatMap((op) => [
    typed("u32", `subgroup.${op} %t [combine add]`),
    typed("i8", `subgroup.${op} %t [combine min]`),
    typed("u64", `subgroup.${op} %t [combine mul]`),
    typed("f64", `subgroup.${op} %t [combine add]`),
  ]),
  ...[1, 2, 4].map((cluster) =>
    typed("f16", `subgroup.reduce %t [combine max, cluster ${cluster}]`),
  ),
  `%p: vec3<u32> = construct %x, %id, %third
  %n: vec3<u16> = convert %p
  %m: vec3<u16> = subgroup.inclusiveScan %n [combine or]
  %w: vec3<u32> = convert %m
  %r: u32 = dot %w, vec3<u32>(1, 3, 5)`,
  "barrier [execution subgroup, scope device, memory all]\n%r: u32 = laneId",
];

/** These read lanes that only a full subgroup of four or more is sure to have. */
const WHEN_FULL = [
  ...["shuffle %x, %third", "shuffleXor %x, u32(3)", "broadcast %x, u32(2)", "rotate %x, u32(3)"],
  ...["rotate %x, u32(1) [cluster 2]", "quadBroadcast %x, u32(1)", "quadSwap %x [index 2]"],
].map((op) => `%r: u32 = subgroup.${op}`);

const uniform = (op: string) => `${VALUES}\n${op}\nstore %own, %r`;
const divergent = (op: string) => {
  return `${VALUES}\n%late: bool = ge %id, u32(64)\n%go: bool = or %some, %late\nif %go {\n${op}\nstore %own, %r\n}`;
};

function expectEveryOp(
  passes: Parameters<typeof lowered>[1][],
  before: number,
  after: number,
  shapes = [uniform, divergent],
) {
  const cases = [
    ...shapes.flatMap((shape) => ANYWHERE.map((op) => [shape(op), 141] as const)),
    ...(before >= 4 ? WHEN_FULL.map((op) => [uniform(op), 128] as const) : []),
  ];
  for (const [body, size] of cases) {
    const module = kernel(body, { size });
    expect(run(lowered(module, ...passes), { subgroupSize: after }), body).toEqual(
      run(module, { subgroupSize: before }),
    );
  }
}

describe("useWarpOps", () => {
  const lean = [useWarpOps, scalarize(() => true), ...cleanUp];

  it("keeps every op, in full, short and sparse warps", () => {
    expectEveryOp([useWarpOps], 32, 32);
  });

  it("reduces and scans a full warp in five shuffles and no ballot", () => {
    for (const op of ["reduce", "inclusiveScan", "exclusiveScan"]) {
      const module = lowered(
        kernel(uniform(`%r: u32 = subgroup.${op} %x [combine add]`), { size: 64 }),
        ...lean,
      );
      const warpOps = bodyOf(module).filter((line) => line.includes("warp."));
      expect(warpOps).toHaveLength(5);
      for (const line of warpOps) expect(line).toMatch(/warp\.shuffle(Xor|Up) u32\(4294967295\)/);
    }
  });

  it("ranks a lane with one ballot and one count", () => {
    const body = `%p: bool = lt %id, u32(9)
      %votes: vec4<u32> = subgroup.ballot %p
      %below: vec4<u32> = laneMaskLt
      %earlier: vec4<u32> = and %votes, %below
      %r: u32 = ballot.bitCount %earlier
      store %own, %r`;
    const module = lowered(kernel(body, { size: 64 }), ...lean);
    expect(bodyOf(module).map((line) => /= ([\w.]+)/.exec(line)?.[1] ?? "store")).toEqual([
      "lt",
      "warp.ballot",
      "and",
      "shl",
      "sub",
      "and",
      "popcount",
      "store",
    ]);
  });

  it("takes a ballot only before the branches that lead to a subgroup op", () => {
    const body = `%p: bool = lt %id, u32(9)
      if %p {
        store %own, u32(1)
      }
      if %p {
        %r: u32 = subgroup.shuffle %id, u32(3)
        store %own, %r
      }`;
    expect(bodyOf(lowered(kernel(body, { size: 32 }), useWarpOps))).toEqual(
      lines(`%p: bool = lt %id, u32(9)
      if %p {
        store %own, u32(1)
      }
      %lanes: u32 = warp.ballot u32(4294967295), %p
      if %p {
        %r: u32 = warp.shuffle %lanes, %id, u32(3)
        store %own, %r
      }`),
    );
  });

  it("follows lanes that break, continue and return from deep inside", () => {
    const body = `${VALUES}
      %total: u32 = loop ^each %i: u32 = %third, %sum: u32 = u32(0) {
        %lanes: u32 = subgroup.reduce %id [combine add]
        %more: u32 = add %sum, %lanes
        %next: u32 = add %i, u32(1)
        %key: u32 = xor %i, %id
        if %some {
          switch %key {
            case 5, 9 {
              return
            }
            case 2, 17 {
              continue ^each %next, %sum
            }
            default {
            }
          }
        }
        %done: bool = gt %i, %id
        if %done {
          exit ^each %more
        }
        continue %next, %more
      }
      %r: u32 = subgroup.inclusiveScan %total [combine add]
      store %own, %r`;
    expectSameMeaning(kernel(body, { size: 45 }), [useWarpOps]);
  });

  it("refuses a kernel that needs another size", () => {
    const module = { ...kernel("%r: u32 = laneId"), subgroupSize: 64 };
    expect(() => lowered(module, useWarpOps)).toThrow(/needs subgroups of 64 lanes/);
  });
});

describe("narrowSubgroups", () => {
  it.each([
    [32, 8],
    [8, 1],
    [128, 16],
    [128, 32],
    [128, 64],
  ])("keeps every op from %i lanes down to %i", (native, wanted) => {
    expectEveryOp([narrowSubgroups(native, wanted)], wanted, native);
  });

  it.each([8, 64])("copes with a device that picks %i lanes out of a range", (picked) => {
    expectEveryOp([narrowSubgroups(128, 8, { varies: true })], 8, picked, [divergent]);
  });

  it("reduces in clusters only if the device can", () => {
    const module = kernel(uniform("%r: u32 = subgroup.reduce %x [combine add]"), { size: 64 });
    expect(count(lowered(module, narrowSubgroups(32, 8)), "subgroup.shuffleXor")).toBe(3);
    expect(bodyOf(lowered(module, narrowSubgroups(32, 8, { clustered: true })))).toContain(
      "%r: u32 = subgroup.reduce %x [combine add, cluster 8]",
    );
  });

  it("cannot widen", () => {
    expect(() => lowered(kernel(""), narrowSubgroups(8, 32))).toThrow(/32 lanes do not fit/);
  });
});

describe("fixSubgroupSize", () => {
  it("makes the size a constant", () => {
    const module = kernel("%r: u32 = subgroupSize\nstore %own, %r");
    expect(bodyOf(lowered(module, fixSubgroupSize(16)))).toEqual(["store %own, u32(16)"]);
  });
});

describe("emulateSubgroups", () => {
  it.each([4, 32, 64])("keeps every op at %i lanes", (size) => {
    expectEveryOp([emulateSubgroups(size)], size, 8, [uniform]);
  });

  it("works in any flow, and with no memory, at one lane", () => {
    expectEveryOp([emulateSubgroups(1)], 1, 32);
    expect(lowered(kernel(divergent(ANYWHERE[4]!)), emulateSubgroups(1)).globals).toHaveLength(1);
  });

  it("works in divergent flow where barriers may be divergent", () => {
    // The interpreter's subgroup barrier waits for the active lanes only, as those barriers must.
    const amongActiveLanes = {
      name: "among-active-lanes",
      run(module: Module) {
        walk(module.entry.region, (found) => {
          if (found.op === "barrier") {
            found.attributes = { ...found.attributes, execution: "subgroup" };
          }
        });
      },
    };
    const earlier =
      "%low: bool = lt %id, u32(40)\nif %low {\n%all: vec4<u32> = subgroup.ballot true\n}";
    const twice = (op: string) => `${earlier}\n${divergent(op)}`;
    expectEveryOp([emulateSubgroups(16, { divergentBarriers: true }), amongActiveLanes], 16, 64, [
      twice,
    ]);
  });

  it("refuses divergent flow at its line", () => {
    const module = kernel(divergent("%r: u32 = subgroup.reduce %x [combine add]"));
    expect(() => lowered(module, emulateSubgroups(8))).toThrow(
      /test\.ir:14:\d+: .*subgroup\.reduce cannot be emulated/,
    );
  });
});
