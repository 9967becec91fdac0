import { describe, expect, it } from "vitest";
import { compile, type Kernel, load, open } from "../../../src/index.js";
import { glslToSpirv } from "../../support/glsl.js";
import { lacks } from "../../support/needs.js";

function shader(body: string) {
  return `#version 450
    #extension GL_KHR_cooperative_matrix : require
    #extension GL_KHR_memory_scope_semantics : require
    #extension GL_EXT_shader_explicit_arithmetic_types : require
    layout(local_size_x = 8) in;
    layout(constant_id = 0) const uint N = 8;
    layout(binding = 0) readonly buffer X { int8_t x[]; };
    layout(binding = 1) buffer Y { vec4 header; float y[]; };
    #define MATRIX(type, use) coopmat<type, gl_ScopeSubgroup, N, N, gl_MatrixUse##use>
    #define SUM(type) MATRIX(type, Accumulator)
    #define ROWS gl_CooperativeMatrixLayoutRowMajor
    shared uvec4 tile[16];
    void twice(inout SUM(float) m) { m += m; }
    void main() { ${body} }`;
}

const EVERYTHING = shader(`
  MATRIX(int8_t, A) a;
  MATRIX(int8_t, B) b;
  coopMatLoad(a, x, 0, 8, ROWS);
  coopMatLoad(b, x, 64, 8, gl_CooperativeMatrixLayoutColumnMajor);
  SUM(int) sums[2];
  for (int i = 0; i < 2; i++) sums[i] = coopMatMulAdd(a, b, SUM(int)(5 * i));
  SUM(float) m = SUM(float)(-sums[1] / SUM(int)(2) * sums[0]) * 0.5 - SUM(float)(3.0);
  twice(m);
  for (int i = 0; i < m.length(); i++) m[i] = max(m[i], -500.0) + 1.0;
  coopMatStore(x[0] < 0 ? m : -m, tile, 0, 2, gl_CooperativeMatrixLayoutColumnMajor);
  barrier();
  coopMatLoad(m, tile, 0, 2, ROWS);
  coopMatStore(m, y, 0, 8, ROWS);`);

const x = Int8Array.from({ length: 128 }, (_, at) => ((at * at * 7 + at) % 11) - 5);

const wanted = Array.from({ length: 64 }, (_, at) => {
  const [row, column] = [at % 8, at >> 3];
  let sum = 0;
  for (let k = 0; k < 8; k++) sum += x[8 * row + k]! * x[64 + 8 * column + k]!;
  return Math.max(Math.trunc(-(sum + 5) / 2) * sum - 6, -500) + 1;
});

async function expectRightOn(name: "sim" | "vulkan", kernel: Kernel<unknown>) {
  const device = await open(
    name,
    name === "sim" ? { subgroupSize: 8, check: true } : { adapter: "llvmpipe" },
  );
  try {
    const y = device.buffer(new Float32Array(68));
    await device.run(kernel, { "0.0": device.buffer(x), "0.1": y }, { groups: 1 });
    expect([...(await y.read()).subarray(4)]).toEqual(wanted);
  } finally {
    device.close();
  }
}

describe("cooperative matrices", () => {
  it("are read from GLSL, and from the IR that it gives", async () => {
    const kernel = load(EVERYTHING);
    expect(kernel.reflection.features).toContain("cooperative-matrices");
    await expectRightOn("sim", kernel);
    await expectRightOn("sim", load(compile(kernel, { to: "ir" }).code));
  });

  it.skipIf(lacks("spirvTools", "lavapipe"))("are read from glslang's SPIR-V too", async () => {
    const kernel = load(new Uint8Array(glslToSpirv(EVERYTHING).buffer));
    await expectRightOn("sim", kernel);
    await expectRightOn("vulkan", kernel);
    await expectRightOn("sim", load(compile(kernel, { to: "spvasm" }).code));
    glslToSpirv(compile(kernel, { to: "glsl" }).code);
  });

  const ABC = "MATRIX(int8_t, A) a; MATRIX(int8_t, B) b; SUM(int) c;";
  it.each([
    [`${ABC} coopMatMulAdd(a, b, c, gl_MatrixOperandsSaturatingAccumulation);`, "saturating"],
    [`${ABC} coopMatMulAdd(b, a, c);`, 'in the role "a"'],
    [`${ABC} c + 1;`, '"+" cannot take coopmat<int, 8 x 8, accumulator> and int'],
    [`${ABC} coopMatStore(a, x, 0, 8, ROWS);`, "cannot be changed"],
    [`${ABC} coopMatLoad(c, header, 0, 8, ROWS);`, "anything but an array"],
    [`${ABC} c = SUM(int)(a);`, "only the numbers convert"],
    ["coopmat<vec2, gl_ScopeSubgroup, 8, 8, 0> m;", "takes a scalar type"],
  ])("are refused in %s", (body, reason) => {
    const error = { line: 14, reason: expect.stringContaining(reason) };
    expect(() => load(shader(body))).toThrow(expect.objectContaining(error));
  });
});
