import { describe, expect, it } from "vitest";
import type { Constant } from "../../../src/ir/constants.js";
import { compositeConstant, constantPart, scalarConstant } from "../../../src/ir/constants.js";
import { evaluateOp } from "../../../src/ir/evaluate.js";
import type { OpName } from "../../../src/ir/ops/table.js";
import { OPS } from "../../../src/ir/ops/table.js";
import type { Scalar } from "../../../src/ir/scalar.js";
import {
  bool,
  f16,
  f32,
  f64,
  i8,
  i16,
  i32,
  i64,
  partCount,
  partType,
  SCALARS,
  type ScalarType,
  type Type,
  u8,
  u16,
  u32,
  u64,
  vectorOf,
} from "../../../src/ir/types.js";
import { Sheet } from "../../conformance/harness.js";
import { buildTrials, describeCase, opCases } from "../../conformance/op-cases.js";

type Operand = Scalar | Scalar[];
type Known = [op: OpName, type: ScalarType, operands: Operand[], wanted: Operand, other?: Type];

const MIN32 = -(2 ** 31);

/** Worked out by hand. `other` is the result type of a conversion. */
const KNOWN: Known[] = [
  ["add", u8, [200, 100], 44],
  ["add", i64, [0xffff_ffffn, 1n], 0x1_0000_0000n],
  ["add", f16, [2048, 1], 2048],
  ["add", f16, [2048, 3], 2052],
  ["add", f32, [2 ** 24, 1], 2 ** 24],
  ["sub", u64, [0n, 1n], 2n ** 64n - 1n],
  ["mul", u32, [0xffff_ffff, 0xffff_ffff], 1],
  ["mul", u16, [65_535, 65_535], 1],
  ["mul", u64, [0xffff_ffffn, 0xffff_ffffn], 0xffff_fffe_0000_0001n],
  ["div", i32, [-7, 2], -3],
  ["div", i32, [MIN32, -1], MIN32],
  ["div", i8, [-128, -1], -128],
  ["div", u32, [9, 0], 9],
  ["rem", i32, [MIN32, -1], 0],
  ["rem", i64, [-7n, 0n], 0n],
  ["mod", i16, [7, -3], -2],
  ["mod", f32, [-7.5, 2], 0.5],
  ["abs", i32, [MIN32], MIN32],
  ["sign", i32, [-5], -1],
  ["min", f32, [NaN, 2], 2],
  ["max", u32, [2 ** 31, 1], 2 ** 31],
  ["clamp", i32, [9, -2, 4], 4],
  ["mulHigh", u32, [2 ** 31, 6], 3],
  ["mulHigh", i64, [-1n, 1n], -1n],
  ["addSaturate", i8, [-100, -100], -128],
  ["addSaturate", u8, [200, 100], 255],
  ["lt", u64, [2n ** 63n, 1n], 0],
  ["lt", i64, [-(2n ** 32n), 2n ** 31n], 1],
  ["ne", f32, [NaN, NaN], 1],
  ["eq", f32, [0, -0], 1],
  ["shl", u32, [1, 33], 2],
  ["shr", u32, [0xf000_0000, 4], 0x0f00_0000],
  ["popcount", i8, [-1], 8],
  ["clz", u16, [1], 15],
  ["ctz", u64, [0n], 64n],
  ["findLsb", i32, [0], -1],
  ["findMsb", i32, [-9], 3],
  ["reverseBits", u8, [0b0000_0110], 0b0110_0000],
  ["extractBits", u32, [0xabcd, 4, 8], 0xbc],
  ["extractBits", u32, [0xf000_0000, 28, 30], 0xf],
  ["insertBits", u32, [0xffff, 0, 4, 8], 0xf00f],
  ["round", f32, [2.5], 2],
  ["round", f32, [-0.5], -0],
  ["fract", f32, [-1.25], 0.75],
  ["fma", f32, [1 + 2 ** -12, 1 + 2 ** -12, -1], 2 ** -11 + 2 ** -24],
  ["mix", f32, [2, 10, 0.25], 4],
  ["step", f32, [1, 1], 1],
  ["smoothstep", f32, [0, 4, 1], 0.15625],
  ["copySign", f64, [3, -0], -3],
  ["frexpFraction", f32, [12], 0.75],
  ["frexpExponent", f32, [12], 4],
  ["convert", f32, [3e9], 2 ** 31 - 1, i32],
  ["convert", f32, [-1.9], 0, u32],
  ["convert", f32, [NaN], 0n, i64],
  ["convert", f32, [65_520], Infinity, f16],
  ["convert", f64, [1 + 2 ** -11 + 2 ** -40], 1 + 2 ** -10, f16],
  ["convert", u64, [2n ** 60n + 2n ** 36n + 1n], 2 ** 60 + 2 ** 37, f32],
  ["convert", i8, [-1], 2n ** 64n - 1n, u64],
  ["convert", u32, [256], 1, bool],
  ["bitcast", f16, [[1, -2]], 0xc000_3c00, u32],
  ["bitcast", u32, [0x80ff_0102], [2, 1, -1, -128], vectorOf(i8, 4)],
  ["pack4x8unorm", f32, [[0, 1, 0.5, 7]], 0xff80_ff00],
  ["pack2x16snorm", f32, [[-1, 0.5]], 0x4000_8001],
  ["unpack4x8snorm", u32, [0x0081_807f], [1, -1, -1, 0]],
  ["dot4I8Packed", u32, [0xff02_0304, 0x0501_0101], 4],
  [
    "dot",
    i32,
    [
      [1, 2, 3],
      [4, -5, 6],
    ],
    12,
  ],
  ["length", f32, [[3, 4]], 5],
  [
    "cross",
    f32,
    [
      [1, 2, 3],
      [4, 5, 6],
    ],
    [-3, 6, -3],
  ],
  [
    "reflect",
    f32,
    [
      [1, -1],
      [0, 1],
    ],
    [1, 1],
  ],
  [
    "faceForward",
    f32,
    [
      [1, 2],
      [1, 0],
      [1, 0],
    ],
    [-1, -2],
  ],
];

it.each(KNOWN)("%s, known value %#", async (op, lane, operands, wanted, other = undefined) => {
  const sheet = new Sheet(1);
  const args = operands.map((operand) => {
    const type = Array.isArray(operand) ? vectorOf(lane, operand.length) : lane;
    return sheet.input(type, (_, at) => [operand].flat()[at]!);
  });
  const result = sheet.output(sheet.b.op(op, args, {}, other));
  await sheet.run();
  expect(result(0)).toEqual([wanted].flat());
});

function constantOf(type: Type, scalars: Scalar[]): Constant {
  if (type.kind === "scalar") return scalarConstant(type, scalars.shift()!);
  const length = partCount(type);
  return compositeConstant(
    type,
    Array.from({ length }, (_, at) => constantOf(partType(type, at), scalars)),
  );
}

function scalarsOf(value: Constant): Scalar[] {
  if (value.kind === "scalar") return [value.value];
  const length = partCount(value.type);
  return Array.from({ length }, (_, at) => scalarsOf(constantPart(value, at))).flat();
}

describe("agrees with the constant folder", () => {
  const types = Object.values(SCALARS);
  it.each(types)("on every op on $name", async (type) => {
    // What these give depends on the subgroup size, which the folder does not know.
    const cases = opCases(type, types).filter(({ op }) => !op.startsWith("ballot."));
    const { sheet, trials } = buildTrials(cases);
    await sheet.run();
    const wrong = trials.filter(({ opCase, operands, result }) => {
      const { op, attributes } = opCase;
      // The fast code is all for scalars with an evaluator, so those get every pair of operands.
      const every = OPS[op].evaluate && opCase.result.kind === "scalar" ? 1 : 47;
      for (let row = 0; row < sheet.rows; row += every) {
        const args = operands(row).map((scalars, at) => constantOf(opCase.operands[at]!, scalars));
        const wanted = scalarsOf(evaluateOp(op, args, attributes, opCase.result)!);
        const found = result(row);
        if (!wanted.every((value, at) => Object.is(value, found[at]))) return true;
      }
      return false;
    });
    expect(wrong.map(({ opCase }) => describeCase(opCase))).toEqual([]);
  });
});

it.each([
  [f16, 0xfd01n],
  [f32, 0xff80_0123n],
  [f64, 0x7ff0_0000_0000_0456n],
] as const)("keeps the payload of a signalling NaN, case %#", async (type, bits) => {
  const sheet = new Sheet(2);
  const { b } = sheet;
  const loaded = b.load(
    b.variable(
      type,
      sheet.inputBits(type, () => bits),
    ),
  );
  const chosen = b.select(
    sheet.input(bool, () => 1),
    loaded,
    0,
  );
  const found = sheet.outputBits(b.op("subgroup.shuffleXor", [chosen, b.constant(u32, 1)]));
  await sheet.run();
  expect(found(1)).toBe(bits);
});
