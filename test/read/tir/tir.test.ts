import { describe, expect, it } from "vitest";
import { compile, type Device, load, open } from "../../../src/index.js";
import { describeDevices } from "../../support/devices.js";
import { checkMutants } from "../../support/mutate-text.js";

const read = (text: string, options = {}) => load(text, { name: "k.tir", ...options });
const func = (parameters: string, body: string) => `PrimFunc([${parameters}]) {\n${body}\n}`;

const ROW_SUMS = `PrimFunc([A, sums, rows]) attrs={"global_symbol": "row_sums", "tir.noalias": (bool)1, "target": cuda -keys=cuda,gpu -arch=sm_80} {
  // attr [iter_var(blockIdx.x, range(min=0, ext=4), blockIdx.x)] thread_extent = floordiv(({rows|rows>=0} + 1), 2)
  allocate partial[float32 * 2 * 4], storage_scope = shared
  // attr [A.local] storage_scope = "local"
  allocate A.local[float32x4 * 1]
  // attr [iter_var(ty, , threadIdx.y)] thread_extent = 2
  // attr [iter_var(threadIdx.x, , threadIdx.x)] thread_extent = 4
  let row = ((blockIdx.x*2) + ty)
  // Größe: sixteen to a row
  A.local[ramp(0, 1, 4)] = tir.if_then_else(tir.likely((row < rows)), (A[ramp(((row*16) + (threadIdx.x*4)), 1, 4)]*x4(0.5f)), x4(0f))
  partial[((ty*4) + threadIdx.x)] = 0f
  unrolled (k, 0, 4) {
    partial[((ty*4) + threadIdx.x)] = (partial[((ty*4) + threadIdx.x)] + shuffle(A.local[ramp(k, 0, 2)], 1))
  }
  tir.tvm_storage_sync("shared")
  if (((threadIdx.x == 0) && (row < rows))) {
    sums[row] = -1f
    for (k, 0, 4) {
      sums[row] = (sums[row] + partial[((ty*4) + k)])
    }
  }
}`;

async function evaluate(device: Device, expressions: string[], x: Int32Array | Float32Array) {
  const type = x instanceof Int32Array ? "i32" : "f32";
  const body = expressions.map((expression, at) => `out[${at}] = ${expression}`).join("\n");
  const out = device.buffer(expressions.length, { type });
  const kernel = read(func("x, out", body), { types: { x: type, out: type } });
  await device.run(kernel, { x: device.buffer(x), out });
  return [...(await out.read())];
}

describeDevices((getDevice) => {
  it("runs vectors, shared memory and a grid of the kernel's own", async () => {
    const device = getDevice();
    const A = device.buffer(Float32Array.from({ length: 48 }, (_, index) => index));
    const sums = device.buffer(4, { type: "f32" });
    await device.run(read(ROW_SUMS), { A, sums, rows: 3 });
    expect([...(await sums.read())]).toEqual([59, 187, 315, 0]);
  });

  it("computes with integers", async () => {
    const cases = {
      "(x[0]/x[1])": -3,
      "(x[0] % x[1])": -1,
      "floordiv(x[0], x[1])": -4,
      "floormod(x[0], x[1])": 1,
      "floordiv(7, (0 - x[1]))": -4,
      "floordiv((x[0]*2), x[1])": -7,
      "tir.shift_right(x[0], 1)": -4,
      "int32(tir.shift_right(uint32(x[0]), (uint32)28))": 15,
      "tir.bitwise_xor(tir.bitwise_not(x[0]), tir.bitwise_and(x[1], 3))": 4,
      "tir.popcount(x[0])": 30,
      "select((!(x[0] > 0) || (x[1] != 2)), 5, 6)": 5,
      "int32(((x[1] < 2) && (x[1000000] == 0)))": 0,
      "(let y = (x[1]*3) in (let y = (y + 1) in y))": 7,
      "int32(int8((x[1]*100)))": -56,
      "int32(tir.shift_right(tir.large_uint_imm((uint32)1, (uint32)9), uint64((x[1]*16))))": 9,
      "tir.reinterpret(float32(x[1]))": 0x40000000,
    };
    const found = await evaluate(getDevice(), Object.keys(cases), Int32Array.of(-7, 2));
    expect(found).toEqual(Object.values(cases));
  });

  it("computes with floats", async () => {
    const cases = {
      "tir.exp(x[0])": Math.exp(0.5),
      'tir.call_pure_extern("__expf", x[0])': Math.exp(0.5),
      'tir.call_pure_extern("erff", x[0])': 0.5204999,
      "tir.call_spirv_pure_glsl450((uint32)31, x[0])": Math.sqrt(0.5),
      "tir.call_spirv_pure_glsl450((uint32)28, x[0])": Math.log(0.5),
      "tir.call_spirv_pure_glsl450((uint32)21, x[0])": Math.tanh(0.5),
      "tir.sigmoid(x[1])": 1 / (1 + Math.exp(2.5)),
      "tir.round(x[1])": -3,
      "tir.nearbyint(x[1])": -2,
      "tir.pow(x[1], 3f)": -15.625,
      "tir.log10(x[0])": Math.log10(0.5),
      "tir.log1p(x[0])": Math.log1p(0.5),
      "tir.fmod(x[1], 2f)": -0.5,
      "max(x[1], -3.40282e+38f)": -2.5,
      "float32(tir.isnan(x[0]))": 0,
    };
    const found = await evaluate(getDevice(), Object.keys(cases), Float32Array.of(0.5, -2.5));
    expect(found).toEqual(Object.values(cases).map((value) => expect.closeTo(value, 3)));
  });
});

describe("the TIR reader", () => {
  it("runs warp shuffles, atomics, predicates and empty loops", async () => {
    const body = `// attr [iter_var(t, , threadIdx.x)] thread_extent = 32
      out[t] = tir.tvm_warp_shuffle_down(tir.tvm_warp_activemask(), t, 3, 16, 32)
      tir.atomic_add(tir.address_of(out[32]), t)
      if ((t > 0)) {
        tir.ret(0)
      }
      out[ramp(33, 1, 2)] = x2(9) if (ramp(0, 1, 2) == x2(1))
      for (i, 5, -2) {
        out[33] = 1
      }`;
    const device = await open("sim");
    const out = device.buffer(35, { type: "i32" });
    await device.run(read(func("out, spare", body)), { out, spare: 3 });
    const found = [...(await out.read())];
    expect([found[0], found[12], found[13], found[16], ...found.slice(32)]).toEqual([
      3, 15, 13, 19, 496, 0, 9,
    ]);
    await expect(device.run(read(ROW_SUMS), {})).rejects.toThrow('"rows" is missing');
    await expect(device.run(read(ROW_SUMS), { rows: 0.5 })).rejects.toThrow("takes an integer");
    device.close();
  });

  it("chooses among the functions of a module", () => {
    const text = `IRModule({GlobalVar(a): ${func("x", "x[0] = 1")}, GlobalVar(b): ${func("y", "y[0] = 1h")}})`;
    const { entryPoints, reflection } = read(text, { entry: "b" });
    expect([entryPoints, reflection.features]).toEqual([["a", "b"], ["f16"]]);
  });

  it("reads CRLF, a byte order mark, tabs and no-break spaces alike", () => {
    const saved = `\uFEFF${ROW_SUMS.replaceAll("\n", "\r\n").replaceAll("  ", "\t").replaceAll("// ", "//\u00a0")}`;
    expect(compile(read(saved), { to: "wgsl" })).toEqual(compile(read(ROW_SUMS), { to: "wgsl" }));
  });

  it.each([
    ["a[0] = b", 'k.tir:2:8: "b" is not declared'],
    ["a[0] = (1f + (int64)2)", "k.tir:2:12: the types f32 and i64 do not match"],
    ["a[0] = x4(1f)", "k.tir:2:1: cannot store 4 lanes in 1"],
    [`assert(${"1".repeat(200_000)}x`, 'expected ")"'],
    ["a[0, 1] = 1", "a buffer of several dimensions is not supported"],
    ["a[0] = 1\ntir.tvm_mma_sync(1)", "k.tir:3:1: the function mma_sync is not supported"],
    ["a[0] = bfloat16(1)", "the type bfloat16 is not supported"],
    ["allocate t[int32 * n]", "an allocation whose size is not a constant"],
    ["for (n, 0, 4) {\n}", '"n" is declared 2 times (lines 1, 2)'],
    [
      "// attr [iter_var(t, , threadIdx.x)] thread_extent = n",
      "threadIdx.x that is not a constant",
    ],
    ["// attr [iter_var(t, , blockIdx.x)] thread_extent = (a[0] + 1)", "only on scalar parameters"],
    [`a[0] = ${"(".repeat(100_000)}`, "nested too deeply"],
    [`a[0] = 1${" + 1".repeat(100_000)}`, "nested too deeply"],
    ["if (a[0]) {\n".repeat(100_000), "nested too deeply"],
  ])("refuses bad text %#", (body, message) => {
    expect(() => read(func("a, n", body))).toThrow(message);
  });

  it("compiles an expression just short of the limit", () => {
    const sum = `${"(a[0] + ".repeat(500)}1${")".repeat(500)}`;
    expect(compile(read(func("a", `a[1] = ${sum}`)), { to: "spirv" }).code.length).toBeGreaterThan(
      500,
    );
  });

  it("refuses types that name nothing", () => {
    expect(() => read(ROW_SUMS, { types: { B: "f32" } })).toThrow('no parameter "B"');
    expect(() => read(ROW_SUMS, { types: { A: "real" } })).toThrow('no type "real"');
  });

  it("gives only located errors for mutants", () => {
    checkMutants(ROW_SUMS, 500, read);
  });
});
