import { describe, expect, it } from "vitest";
import { lacks } from "../../support/needs.js";
import { assembly, instructionsOf, read, readGlsl, run } from "./kernels.js";

it("swaps two phis at once, and carries a loop's values out of it", () => {
  const body = `OpBranch %head
    %head = OpLabel
    %a = OpPhi %uint %u3 %entry %b %head
    %b = OpPhi %uint %u8 %entry %a %head
    %i = OpPhi %uint %u0 %entry %next %head
    %next = OpIAdd %uint %i %u1
    %cell = OpAccessChain %ptr %data %u0 %next
    %more = OpULessThan %bool %i %x0
    OpLoopMerge %done %head DontUnroll
    OpBranchConditional %more %head %done
    %done = OpLabel
    OpStore %p1 %a
    OpStore %p2 %b
    OpStore %cell %i`;
  const module = read(assembly({ body }));
  expect(run(module, [3]).slice(0, 6)).toEqual([3, 8, 3, 0, 3, 0]);
  expect(instructionsOf(module, "loop")[0]!.attributes.unroll).toBe(false);
});

it("switches on 64 bits, with a case that shares the default", () => {
  const module = read(
    assembly({
      declarations: "%long = OpTypeInt 64 1",
      body: `%s = OpSConvert %long %x0
        OpSelectionMerge %done None
        OpSwitch %s %other -1 %negative 4294967295 %done 5 %other
        %negative = OpLabel
        OpBranch %done
        %other = OpLabel
        OpBranch %done
        %done = OpLabel
        %r = OpPhi %uint %u1 %entry %u2 %negative %u3 %other
        OpStore %p0 %r`,
    }),
  );
  expect([-1, 5, 0].map((selector) => run(module, [selector])[0])).toEqual([2, 3, 3]);
});

it("uses a value from the one arm that does not end the function", () => {
  const body = `%c = OpIEqual %bool %x0 %u0
    OpSelectionMerge %done None
    OpBranchConditional %c %never %arm
    %never = OpLabel
    OpUnreachable
    %arm = OpLabel
    %square = OpIMul %uint %x0 %x0
    OpBranch %done
    %done = OpLabel
    OpStore %p0 %square`;
  expect(run(read(assembly({ body })), [9])[0]).toBe(81);
});

it("locates each instruction at its line", () => {
  const text = assembly({ body: "%r = OpIMul %uint %x0 %x1" });
  const line = text.split("\n").findIndex((candidate) => candidate.includes("OpIMul")) + 1;
  const coloured = text.replaceAll("%x0", "\x1b[33m%x0\x1b[0m");
  for (const saved of [text, coloured, `\uFEFF${text.replaceAll("\n", "\r\n")}`]) {
    const [product] = instructionsOf(read(new TextEncoder().encode(saved)), "mul");
    expect(product!.location!.line).toBe(line);
    expect(product!.result.name).toBe("r");
  }
});

describe.skipIf(lacks("spirvTools"))("from glslang", () => {
  const DATA = "layout(binding = 0) buffer B { int o[]; };";

  it("falls through cases, and into and out of the default", () => {
    const module = readGlsl(`${DATA} void main() {
      for (int i = 0; i < 6; i++) {
        switch (i) {
          case 0: o[i] += 1;
          case 1: o[i] += 10; break;
          case 2: o[i] += 100;
          default: o[i] += 1000;
          case 3: o[i] += 10000; if (i == 3) continue; break;
          case 4: continue;
        }
        o[i] = -o[i];
      } }`);
    expect(run(module).slice(0, 6)).toEqual([-11, -10, -11100, 10000, 0, -11000]);
  });

  it("returns from nested loops, through out parameters", () => {
    const module = readGlsl(`${DATA}
      bool factor(int n, out ivec2 found) {
        for (int i = 2; i < n; i++) {
          int j = 1;
          do { j++; if (i * j == n) { found = ivec2(i, j); return true; } } while (j < n);
        }
        return false;
      }
      void main() { ivec2 f; if (factor(o[0], f) && !factor(f.y, f)) o[1] = 1; }`);
    expect([35, 37, 12].map((n) => run(module, [n])[1])).toEqual([1, 0, 0]);
    expect(module.functions.map(({ name }) => name)).toEqual(["factor"]);
  });

  it("rejoins lanes at the continue target and after the loop", () => {
    const module = readGlsl(`#extension GL_KHR_shader_subgroup_arithmetic : require
      layout(local_size_x = 4) in; ${DATA}
      void main() {
        uint lane = gl_SubgroupInvocationID;
        for (uint i = 0; ; o[lane] += subgroupAdd(1), i++) {
          if (i == lane) { o[lane + 4] = subgroupAdd(1); break; }
          if (lane == 2) continue;
        }
        o[lane + 8] = subgroupAdd(1);
      }`);
    expect(run(module, [], 4).slice(0, 12)).toEqual([0, 3, 5, 6, 1, 1, 1, 1, 4, 4, 4, 4]);
  });
});
