/** Each op, on awkward operands that are loaded from a buffer, before and after a lowering. */
import { f16round } from "@petamoriken/float16";
import { describe, expect, it } from "vitest";
import { UNCHECKED } from "../../../src/ir/attributes.js";
import { Builder } from "../../../src/ir/builder.js";
import { type Constant, isConstant, scalarConstant } from "../../../src/ir/constants.js";
import { evaluate } from "../../../src/ir/evaluate.js";
import { type Global, type Module, newFunction, type Value } from "../../../src/ir/module.js";
import { OPS, type OpName } from "../../../src/ir/ops/table.js";
import { readScalar, type Scalar, toScalar, writeScalar } from "../../../src/ir/scalar.js";
import * as types from "../../../src/ir/types.js";
import { defineEdgeCases } from "../../../src/passes/lower/guards/edge-cases.js";
import { splitInt64 } from "../../../src/passes/lower/numbers/split-int64.js";
import { widenNarrowTypes } from "../../../src/passes/lower/numbers/widen-narrow.js";
import { interpret } from "../../support/interpret.js";
import { kernel, lowered } from "./support.js";

const { i8, u8, i16, u16, i32, u32, i64, u64, f16, f32, f64, vectorOf } = types;
type ScalarType = types.ScalarType;

function awkward(type: ScalarType): Scalar[] {
  const powers = [7, 8, 15, 16, 31, 32, 63].map((power) => 1n << BigInt(power));
  const near = powers.flatMap((power) => [power - 1n, power, -power - 1n]);
  const ties = [
    (1n << 40n) + (1n << 16n),
    (1n << 40n) + (1n << 16n) + 1n,
    (1n << 62n) + (3n << 9n),
    2049n,
    65520n,
  ];
  const whole = [0n, 1n, -1n, 3n, -7n, 33n, 0x123456789abcdef1n, ...near, ...ties];
  const fractions = [
    -0,
    0.5,
    -2.5,
    0.1,
    2 ** -24,
    2 ** -25,
    3 * 2 ** -25,
    6e-5,
    65504,
    1 + 2 ** -11 + 2 ** -40,
  ];
  const floats = [...fractions, -(2 ** 63), 2 ** 64, Infinity, -Infinity, NaN];
  const all = type.family === "float" ? [...whole, ...floats] : whole;
  return [
    ...new Map(
      all.map((value) => [
        `${1 / Number(toScalar(type, value))} ${toScalar(type, value)}`,
        toScalar(type, value),
      ]),
    ).values(),
  ];
}

type Build = (b: Builder, ...operands: Value[]) => Value;

function buffer(binding: number, element: types.Type): Global {
  const type = types.pointerTo("storage", types.arrayOf(element, undefined));
  return {
    kind: "global",
    name: `b${binding}`,
    type,
    binding: { set: 0, binding },
    access: "readWrite",
  };
}

/** A kernel in which each invocation computes one result, and a way to run it or what it becomes. */
function elementwise(operandTypes: ScalarType[], build: Build, given?: Scalar[][]) {
  const rows =
    given ??
    operandTypes.reduce<Scalar[][]>(
      (all, type) => all.flatMap((row) => awkward(type).map((value) => [...row, value])),
      [[]],
    );
  const entry = newFunction("main");
  const b = new Builder(entry.region);
  const index = b.extract(b.op("globalId", []), 0);
  const inputs = operandTypes.map((type, binding) => buffer(binding, type));
  const computed = build(b, ...inputs.map((input) => b.load(b.element(input, index, UNCHECKED))));
  const result = types.isBool(computed.type) ? b.convert(computed, u32) : computed;
  const output = buffer(inputs.length, result.type);
  b.store(b.element(output, index, UNCHECKED), result);
  b.return();
  const module: Module = {
    entry,
    functions: [],
    globals: [...inputs, output],
    overrides: [],
    workgroupSize: [32, 1, 1],
  };
  const groups = Math.ceil(rows.length / 32);
  const resultType = types.laneType(result.type);
  const results = (version: Module) => {
    const buffers = [...operandTypes, resultType].map(
      ({ size }) => new DataView(new ArrayBuffer(groups * 32 * size)),
    );
    rows.forEach((row, at) => {
      operandTypes.forEach((type, n) => {
        writeScalar(buffers[n]!, at * type.size, type, row[n]!);
      });
    });
    interpret(version, { buffers, groups });
    return rows.map((_, at) => readScalar(buffers.at(-1)!, at * resultType.size, resultType));
  };
  return { module, rows, results };
}

type Passes = Parameters<typeof lowered>[1][];

function expectSame(label: string, passes: Passes, operandTypes: ScalarType[], build: Build) {
  const { module, rows, results } = elementwise(operandTypes, build);
  const [before, after] = [results(module), results(lowered(module, ...passes))];
  const wrong = before.findIndex((value, at) => !Object.is(value, after[at]));
  expect(after[wrong], `${label} of ${rows[wrong]?.join(", ")}`).toBe(before[wrong]);
}

const UNARY: OpName[] = ["neg", "abs", "sign"];
const BINARY: OpName[] = [
  "add",
  "sub",
  "mul",
  "div",
  "rem",
  "mod",
  "min",
  "max",
  "eq",
  "ne",
  "lt",
  "le",
  "gt",
  "ge",
];
const UNARY_BITS: OpName[] = ["not", "popcount", "clz", "ctz", "findLsb", "findMsb", "reverseBits"];
const BINARY_BITS: OpName[] = ["and", "or", "xor", "mulHigh", "addSaturate"];
const UNARY_FLOAT: OpName[] = [
  "floor",
  "round",
  "fract",
  "sqrt",
  "isNan",
  "isInf",
  "frexpFraction",
  "frexpExponent",
];

function checkType(type: ScalarType, passes: Passes) {
  const check = (ops: OpName[], ...operands: ScalarType[]) => {
    for (const op of ops) expectSame(op, passes, operands, (b, ...args) => b.op(op, args));
  };
  const int = type.family === "int";
  check([...UNARY, ...(int ? UNARY_BITS : UNARY_FLOAT)], type);
  check([...BINARY, ...(int ? BINARY_BITS : [])], type, type);
  check(int ? ["shl", "shr"] : ["ldexp"], type, int ? u32 : i32);
  for (const other of [i8, u16, i32, u32, i64, u64, f16, f32, f64]) {
    expectSame(`convert to ${other.name}`, passes, [type], (b, x) => b.convert(x, other));
    expectSame(`convert from ${other.name}`, passes, [other], (b, x) => b.convert(x, type));
  }
  if (!int) return;
  for (const shift of [0, 5, 32, 45]) {
    expectSame(`shifts by ${shift}`, passes, [type], (b, x) =>
      b.xor(b.shl(x, shift), b.shr(x, shift)),
    );
  }
  expectSame("bit fields", passes, [type, u32], (b, x, n) => {
    const [offset, count] = [b.and(n, 63), b.and(b.shr(n, 2), 63)];
    return b.op("insertBits", [x, b.op("extractBits", [x, offset, count]), count, offset]);
  });
}

function checkSubgroupOps(type: ScalarType, passes: Passes) {
  for (const combine of type === f16
    ? (["min", "max"] as const)
    : (["add", "mul", "min", "max", "and"] as const)) {
    for (const op of [
      "subgroup.reduce",
      "subgroup.inclusiveScan",
      "subgroup.exclusiveScan",
    ] as const) {
      expectSame(`${op} ${combine}`, passes, [type], (b, x) => {
        const some = b.ne(b.and(b.op("laneId", []), 5), 0);
        return b.if(
          some,
          [type],
          () => [b.op(op, [x], { combine })],
          () => [x],
        )[0]!;
      });
    }
  }
}

describe("splitInt64", () => {
  it.each([i64, u64])("keeps every op on $name", (type) => {
    checkType(type, [splitInt64]);
    checkSubgroupOps(type, [splitInt64]);
  });

  it("keeps vectors, bitcasts, indices and switches", () => {
    expectSame("vectors", [splitInt64], [i64, i64], (b, x, y) => {
      const both = b.construct(vectorOf(i64, 2), [x, y]);
      const words = b.bitcast(b.mul(both, both), vectorOf(u32, 4));
      const back = b.bitcast(b.add(words, 1), vectorOf(i64, 2));
      const picked = b.op("extractAt", [back, b.and(y, 1)]);
      return b.switch(x, [[-1n, 2n ** 32n], [0n]], [i64], (arm) => [b.add(picked, arm)])[0]!;
    });
  });

  it("refuses an atomic at its line", () => {
    const module = kernel("%old: u64 = atomic.add @total, u64(1) [scope device, order relaxed]", {
      declarations: "global @total: ptr<storage, u64> binding(0, 1)",
    });
    expect(() => lowered(module, splitInt64)).toThrow(/test\.ir:7:\d+: .*64-bit.*atomic\.add/);
  });
});

describe("widenNarrowTypes", () => {
  const all = widenNarrowTypes({ hasF16: false });

  it.each([i8, u8, i16, u16, f16])("keeps every op on $name", (type) => {
    checkType(type, [all]);
    checkSubgroupOps(type, [all]);
  });

  it.each([{ hasF16: true }, { hasF16: false }])(
    "casts between widened and native types: %o",
    (target) => {
      expectSame("bitcasts", [widenNarrowTypes(target)], [u32], (b, word) => {
        const halves = b.bitcast(b.bitcast(word, vectorOf(i8, 4)), vectorOf(f16, 2));
        const [low, high] = b.parts(halves) as [Value, Value];
        const bytes = b.bitcast(b.bitcast(low, i16), vectorOf(u8, 2));
        return b.bitcast(
          b.construct(vectorOf(u16, 2), [b.bitcast(high, u16), b.bitcast(bytes, u16)]),
          u32,
        );
      });
    },
  );

  it("keeps the bits of every f16, NaNs too", () => {
    const every = Array.from({ length: 65536 }, (_, bits) => [bits]);
    const { module, results } = elementwise(
      [u16],
      (b, x) => b.bitcast(b.bitcast(x, f16), u16),
      every,
    );
    expect(results(lowered(module, all)).every((bits, index) => bits === index)).toBe(true);
  });

  it("rounds at, below and above the midpoints between f16 values", () => {
    const rows: number[][] = [];
    for (let exponent = -14; exponent <= 15; exponent++) {
      for (const step of [0, 1, 2, 511, 1022, 1023, 1024, 1025, 2046, 2047]) {
        const midpoint = (step + 0.5) * 2 ** (exponent - 10);
        rows.push(
          ...[1 - 2 ** -23, 1, 1 + 2 ** -23, -1].map((scale) => [Math.fround(midpoint * scale)]),
        );
      }
    }
    const { module, results } = elementwise(
      [f32],
      (b, x) => b.convert(b.convert(x, f16), f32),
      rows,
    );
    expect(results(lowered(module, all))).toEqual(rows.map(([x]) => f16round(x!)));
  });
});

describe("defineEdgeCases", () => {
  /** The interpreter gives the defined result even when unchecked, so this follows each value. */
  function expectDefined(op: OpName, operandTypes: ScalarType[], declared?: ScalarType) {
    const { module, rows, results } = elementwise(operandTypes, (b, ...args) =>
      b.op(op, args, {}, declared),
    );
    const guarded = lowered(module, defineEdgeCases());
    expect(results(guarded)).toEqual(results(module));
    const hits = rows.filter((row) => {
      const known = new Map<Value, Constant | undefined>();
      let loads = 0;
      return guarded.entry.region.body.some((instruction) => {
        const args = instruction.args.map((arg) => (isConstant(arg) ? arg : known.get(arg)));
        if (instruction.op === "load") {
          known.set(instruction.result, scalarConstant(operandTypes[loads]!, row[loads++]!));
        }
        if (args.length === 0 || !args.every((arg) => arg?.kind === "scalar")) return false;
        known.set(instruction.result, evaluate(instruction, args));
        if (instruction.op !== op) return false;
        const isUndefined = OPS[op].undefinedIf!(
          args[0]!.type,
          instruction.result.type as ScalarType,
        );
        return isUndefined(args[0]!.value, args[1]?.value ?? 0, 0);
      });
    });
    expect(hits).toEqual([]);
  }

  it.each([i8, u16, i32, u32, i64, u64])("never lets an op on $name meet its edge case", (type) => {
    for (const op of ["div", "rem", "mod"] as const) expectDefined(op, [type, type]);
    for (const op of ["shl", "shr"] as const) expectDefined(op, [type, u32]);
    for (const from of [f16, f32, f64]) expectDefined("convert", [from], type);
  });
});
