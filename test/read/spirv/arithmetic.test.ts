import { describe, expect, it } from "vitest";
import { lacks } from "../../support/needs.js";
import { assembly, bitsOf, instructionsOf, read, readGlsl, run } from "./kernels.js";

const FLOATS = "%f0 = OpBitcast %float %x0\n%f1 = OpBitcast %float %x1\n";

/** Runs instructions that define `%r`, of 32 bits. */
function result(body: string, input: number[], declarations = "") {
  const stored = `${FLOATS}${body}\n%bits = OpBitcast %uint %r\nOpStore %p15 %bits`;
  return run(read(assembly({ body: stored, declarations })), input)[15];
}

function holds(comparison: string, input: number[]) {
  return result(`%c = ${comparison}\n%r = OpSelect %uint %c %u1 %u0`, input);
}

describe("the opcode decides the sign, on unsigned operands too", () => {
  it.each([
    ["OpSDiv %uint %x0 %x1", [-7, 2], -3],
    ["OpUDiv %uint %x0 %x1", [-7, 2], 0x7ffffffc],
    ["OpSRem %uint %x0 %x1", [-7, 3], -1],
    ["OpSRem %int %x0 %x1", [7, -3], 1],
    ["OpSMod %uint %x0 %x1", [-7, 3], 2],
    ["OpSMod %int %x0 %x1", [7, -3], -2],
    ["OpUMod %uint %x0 %x1", [-7, 5], 4],
    ["OpShiftRightArithmetic %uint %x0 %x1", [-16, 2], -4],
    ["OpShiftRightLogical %int %x0 %x1", [-16, 28], 15],
    ["OpBitFieldSExtract %uint %x0 %x1 %x2", [0xe0, 4, 4], -2],
    ["OpBitFieldUExtract %uint %x0 %x1 %x2", [0xe0, 4, 4], 14],
    ["OpBitFieldInsert %uint %x0 %x1 %x2 %x3", [-1, 5, 4, 4], -161],
    ["OpConvertSToF %float %x0", [-3], bitsOf(-3)],
    ["OpConvertUToF %float %x0", [-256], bitsOf(2 ** 32 - 256)],
    ["OpConvertFToS %uint %f0", [bitsOf(-3.75)], -3],
    ["OpExtInst %uint %std SAbs %x0", [-5], 5],
    ["OpExtInst %uint %std SMin %x0 %x1", [-5, 2], -5],
    ["OpExtInst %int %std UMin %x0 %x1", [-5, 2], 2],
    ["OpExtInst %uint %std SClamp %x0 %x1 %x2", [-9, -4, 4], -4],
    ["OpExtInst %uint %std FindSMsb %x0", [-8], 2],
    ["OpExtInst %int %std FindUMsb %x0", [-8], 31],
    ["OpExtInst %int %std FindILsb %x0", [0], -1],
    ["OpSDot %uint %x0 %x1 PackedVectorFormat4x8Bit", [0x02ff, 0x03fe], 8],
    ["OpUDot %uint %x0 %x1 PackedVectorFormat4x8Bit", [0x02ff, 0x03fe], 255 * 254 + 6],
    ["OpSUDot %int %x0 %x1 PackedVectorFormat4x8Bit", [0x02ff, 0x03fe], -248],
    ["OpSDotAccSat %uint %x0 %x1 %x2 PackedVectorFormat4x8Bit", [2, 3, 2 ** 31 - 2], 2 ** 31 - 1],
    ["OpUDotAccSat %uint %x0 %x1 %x2 PackedVectorFormat4x8Bit", [2, 3, -2], -1],
  ])("%s on %j", (instruction, input, expected) => {
    expect(result(`%r = ${instruction}`, input)).toBe(expected);
  });

  it("in comparisons", () => {
    expect(holds("OpSLessThan %bool %x0 %x1", [-1, 1])).toBe(1);
    expect(holds("OpULessThan %bool %x0 %x1", [-1, 1])).toBe(0);
  });

  it.each([
    ["OpSConvert", -128],
    ["OpUConvert", 128],
  ])("in %s", (opcode, expected) => {
    const body = `%byte = OpUConvert %u8t %x0\n%r = ${opcode} %uint %byte`;
    expect(result(body, [0x180], "%u8t = OpTypeInt 8 0")).toBe(expected);
  });

  it.each([
    ["OpAtomicSMin", -5],
    ["OpAtomicUMin", 3],
  ])("in %s", (opcode, expected) => {
    const module = read(assembly({ body: `%old = ${opcode} %uint %p0 %u1 %u0 %x1` }));
    expect(run(module, [3, -5])[0]).toBe(expected);
  });
});

it.each([
  ["OpIAddCarry", [-1, 3], [2, 1]],
  ["OpISubBorrow", [2, 3], [-1, 1]],
  ["OpUMulExtended", [-1, 3], [-3, 2]],
  ["OpSMulExtended", [-1, 3], [-3, -1]],
])("%s gives both halves", (opcode, input, expected) => {
  const body = `%r = ${opcode} %pair %x0 %x1
    %low = OpCompositeExtract %uint %r 0
    %high = OpCompositeExtract %uint %r 1
    OpStore %p0 %low
    OpStore %p1 %high`;
  const module = read(assembly({ declarations: "%pair = OpTypeStruct %uint %uint", body }));
  expect(run(module, input).slice(0, 2)).toEqual(expected);
});

it.each([
  ["OpFRem", -7.5, 2, -1.5],
  ["OpFMod", -7.5, 2, 0.5],
  ["OpFMod", 7.5, -2, -0.5],
])("%s of %d and %d is %d", (opcode, x, y, expected) => {
  expect(result(`%r = ${opcode} %float %f0 %f1`, [x, y].map(bitsOf))).toBe(bitsOf(expected));
});

it.each([
  ["Equal", [0, 1, 0]],
  ["NotEqual", [1, 0, 1]],
  ["LessThan", [1, 0, 0]],
  ["LessThanEqual", [1, 1, 0]],
  ["GreaterThan", [0, 0, 1]],
  ["GreaterThanEqual", [0, 1, 1]],
])("ordered and unordered %s differ only on NaN", (name, expected) => {
  const outcomes = (opcode: string) =>
    [1, 2, 3, Number.NaN].map((x) => holds(`${opcode} %bool %f0 %f1`, [x, 2].map(bitsOf)));
  expect(outcomes(`OpFOrd${name}`)).toEqual([...expected, 0]);
  expect(outcomes(`OpFUnord${name}`)).toEqual([...expected, 1]);
});

it("marks what SPIR-V leaves undefined as unchecked", () => {
  const body = `${FLOATS}%a = OpUDiv %uint %x0 %x1
    %b = OpShiftLeftLogical %uint %x0 %x1
    %c = OpConvertFToU %uint %f0
    %d = OpExtInst %float %std FMin %f0 %f1
    %e = OpExtInst %float %std NMax %f0 %f1`;
  const module = read(assembly({ body }));
  const unchecked = (op: string) => instructionsOf(module, op)[0]!.attributes.unchecked;
  for (const op of ["div", "shl", "convert", "min", "element"]) expect(unchecked(op)).toBe(true);
  expect(unchecked("max")).toBeUndefined();
});

it("makes NoContraction precise, inside a dot product too", () => {
  const module = read(
    assembly({
      decorations: "OpDecorate %dot NoContraction",
      declarations: "%vec2 = OpTypeVector %float 2",
      body: `${FLOATS}%v = OpCompositeConstruct %vec2 %f0 %f1
        %dot = OpDot %float %v %v
        %r = OpFSub %float %dot %f0
        %bits = OpBitcast %uint %r
        OpStore %p0 %bits`,
    }),
  );
  const precise = (op: string) => instructionsOf(module, op).map((i) => i.attributes.precise);
  expect(["mul", "add", "sub"].map(precise)).toEqual([[true], [true], [undefined]]);
  expect(run(module, [3, 4].map(bitsOf))[0]).toBe(bitsOf(22));
});

describe.skipIf(lacks("spirvTools"))("from glslang", () => {
  it("splits floats", () => {
    const module = readGlsl(`layout(binding = 0) buffer B { float f[8]; int e; };
      void main() { f[2] = modf(f[0], f[3]); f[4] = modf(f[1], f[5]);
        f[6] = frexp(f[0], e); f[7] = ldexp(f[0], e); }`);
    const floats = [-2.75, -Infinity, -0.75, -2, -0, -Infinity, -0.6875, -11].map(bitsOf);
    expect(run(module, floats.slice(0, 2)).slice(0, 9)).toEqual([...floats, 2]);
  });

  it.each([
    ["subgroupAdd(v)", [36, 36, 36, 36, 36, 36, 36, 36]],
    ["subgroupExclusiveAdd(v)", [0, 1, 3, 6, 10, 15, 21, 28]],
    ["subgroupInclusiveMin(2 - v)", [1, 0, -1, -2, -3, -4, -5, -6]],
    ["subgroupClusteredMax(v, 4)", [4, 4, 4, 4, 8, 8, 8, 8]],
    ["subgroupShuffleXor(v, 3)", [4, 3, 2, 1, 8, 7, 6, 5]],
    ["subgroupQuadSwapVertical(v)", [3, 4, 1, 2, 7, 8, 5, 6]],
    ["subgroupQuadBroadcast(v, 1)", [2, 2, 2, 2, 6, 6, 6, 6]],
    ["subgroupBallotExclusiveBitCount(subgroupBallot(v % 2 == 1))", [0, 1, 1, 2, 2, 3, 3, 4]],
    ["subgroupBallotInclusiveBitCount(subgroupBallot(v % 2 == 1))", [1, 1, 2, 2, 3, 3, 4, 4]],
    ["subgroupInverseBallot(uvec4(0x12, 0, 0, 0))", [0, 1, 0, 0, 1, 0, 0, 0]],
    ["subgroupInclusiveXor(v > 3)", [0, 0, 0, 1, 0, 1, 0, 1]],
  ])("%s", (expression, expected) => {
    const extensions = ["arithmetic", "ballot", "clustered", "shuffle", "quad"].map(
      (name) => `#extension GL_KHR_shader_subgroup_${name} : require\n`,
    );
    const module = readGlsl(`${extensions.join("")}layout(local_size_x = 8) in;
      layout(binding = 0) buffer B { int o[]; };
      void main() { uint i = gl_SubgroupInvocationID; int v = int(i) + 1; o[i] = int(${expression}); }`);
    expect(run(module, [], 8).slice(0, 8)).toEqual(expected);
  });
});
