import { describe, expect, it } from "vitest";
import { findTrials } from "../../scripts/corpus/determinism.js";
import { withOneInvocation } from "../../scripts/corpus/one-invocation.js";
import { load } from "../../src/index.js";
import { glslToSpirv } from "../support/glsl.js";
import { lacks } from "../support/needs.js";

function binaryOf(body: string) {
  const source = `#version 450
    #extension GL_KHR_shader_subgroup_shuffle_relative : require
    layout(local_size_x = 16) in;
    layout(binding = 0) buffer Out { uint cell; uint u[]; };
    layout(binding = 1) buffer In { float f[]; };
    shared uint tile[16];
    void main() {
      uint i = gl_GlobalInvocationID.x, l = gl_LocalInvocationIndex;
      ${body}
    }`;
  return new Uint8Array(glslToSpirv(source).buffer);
}

function verdictOn(binary: Uint8Array) {
  const verdict = findTrials(load(binary), 8);
  return "reason" in verdict ? verdict.reason : "deterministic";
}

describe.skipIf(lacks("spirvTools"))("the test of determinism", () => {
  it.each([
    ["deterministic", "u[i] = u[i] * 3u + 1u; f[i] = sqrt(f[i]);"],
    ["deterministic", "cell = 77u;"],
    ["deterministic", "atomicAdd(cell, i);"],
    ["deterministic", "tile[l] = u[i]; barrier(); u[i] = tile[15u - l];"],
    ["deterministic", "uint unset; uvec2 v = uvec2(i, unset); u[i] = v.x;"],
    ["race", "cell = i;"],
    ["race", "tile[l] = i; u[i] = tile[15u - l];"],
    ["race", "u[i] = i + 99u; barrier(); f[i] = float(u[i ^ 1u]);"],
    ["order-dependent atomics", "u[i] = atomicAdd(cell, 1u);"],
    ["out-of-bounds", "u[i] = tile[l + 1u];"],
    ["undefined-operation", "u[i] = 1u << (i + 32u);"],
    ["undefined-operation", "u[i] = uint((-1 - int(i)) % 3);"],
    ["divergent-barrier", "if (l < 8u) barrier(); u[i] = i;"],
    ["undefined-operation", "u[i] = subgroupShuffleUp(i, 1u);"],
    ["infinity or NaN", "f[i] = 1.0 / float(l);"],
    ["hang", "while (i < 1000u) u[i]++;"],
    ["uninitialized", "uint unset; u[i] = unset;"],
    ["uninitialized", "u[i] = tile[l];"],
    ["sensitive to rounding", "u[i] = uint(sqrt(float(i * i)));"],
    ["changes no buffer", "tile[l] = i;"],
  ])("finds %s in %s", (expected, body) => {
    expect(verdictOn(binaryOf(body))).toBe(expected);
  });

  it("passes a racing kernel once its workgroup is one invocation", () => {
    const alone = withOneInvocation(binaryOf("cell = cell * 2u + i + 1u;"));
    expect(load(alone).reflection.workgroupSize).toEqual([1, 1, 1]);
    expect(verdictOn(alone)).toBe("deterministic");
  });
});
