/** Every pure op on every type that it takes, with operands from a buffer, against the op table. */
import { expect, it } from "vitest";
import { Builder } from "../../../src/ir/builder.js";
import {
  type Constant,
  compositeConstant,
  constantPart,
  type ScalarConstant,
  scalarConstant,
} from "../../../src/ir/constants.js";
import { evaluateBuilt } from "../../../src/ir/evaluate.js";
import { type Global, newFunction, type Value } from "../../../src/ir/module.js";
import { OPS, type OpName } from "../../../src/ir/ops/table.js";
import { maxOf, minOf, readScalar, type Scalar, writeScalar } from "../../../src/ir/scalar.js";
import {
  arrayOf,
  i32,
  isBool,
  laneCount,
  laneType,
  pointerTo,
  SCALARS,
  type ScalarType,
  structOf,
  type Type,
  typeName,
  u32,
  vectorOf,
  withLanes,
} from "../../../src/ir/types.js";
import { onEachAdapter, run } from "./harness.js";

const NUMBERS = Object.values(SCALARS).filter(({ family }) => family !== "bool");
const ROWS = 144;

/** These are sure for any float. The others are tried on ordinary numbers. */
const EXACT = new Set(
  "add sub mul neg abs min max clamp eq ne lt le gt ge floor ceil trunc round isNan isInf step convert".split(
    " ",
  ),
);
const NO_F64 = /^(exp2?|log2?|pow|a?(sin|cos|tan)h?|atan2)$/;

function samples(type: ScalarType, extreme: boolean): Scalar[] {
  if (type.family === "int")
    return [0, 1, -1, 2, 3, -3, 7, -7, 33, 0x5a5a_5a5a_5a5a_5a5an, minOf(type), maxOf(type)];
  if (extreme)
    return [0, -0, 1, -1.5, 2.5, 0.5, 200.75, -40000, 5e9, Infinity, -Infinity, Number.NaN];
  return [0.25, 0.625, -0.375, 0.875, 1.5, 2, -7.5, 3.25, -1.125, 4.75, 0.125, -2.75];
}

interface Case {
  readonly title: string;
  readonly op: OpName;
  readonly operands: Type[];
  readonly build: (b: Builder, args: Value[]) => Value;
}

function casesFor(type: Type): Case[] {
  const [counts, exponents] = [withLanes(type, u32), withLanes(type, i32)];
  const shapes = [
    [type],
    [type, type],
    [type, type, type],
    [type, counts],
    [type, exponents],
    [type, counts, counts],
    [type, type, counts, counts],
    [type, type, laneType(type)],
  ];
  const accepts = (op: OpName, operands: Type[]) => {
    try {
      const result = OPS[op].signature!(operands, {}, undefined);
      return result?.kind === "scalar" || result?.kind === "vector";
    } catch {
      return false;
    }
  };
  const cases = (Object.keys(OPS) as OpName[]).flatMap((op): Case[] => {
    const missing = laneType(type).name === "f64" && NO_F64.test(op);
    const operands = shapes.find((shape) => OPS[op].effect === "pure" && accepts(op, shape));
    if (!operands || missing || op === "extractAt" || op.startsWith("ballot.")) return [];
    const build = (b: Builder, args: Value[]) => {
      const result = b.op(op, args);
      return isBool(result.type) ? b.convert(result, withLanes(result.type, u32)) : result;
    };
    return [{ title: op, op, operands, build }];
  });
  const conversions = NUMBERS.map((to): Case => {
    const build = (b: Builder, [x]: Value[]) => b.convert(x!, withLanes(type, to));
    return { title: `convert to ${to.name}`, op: "convert", operands: [type], build };
  });
  return [...cases, ...conversions];
}

/** The first two operands run through every pair of samples. */
function operandAt({ op, operands }: Case, position: number, row: number): Constant {
  const type = operands[position]!;
  const small = op === "ldexp" && position === 1;
  const all = small ? [0, 1, -3, 5] : samples(laneType(type), EXACT.has(op));
  const pool = op === "pow" && position === 0 ? all.filter((base) => base > 0) : all;
  const index = [
    row,
    Math.floor(row / 12),
    row * 5 + Math.floor(row / 12),
    row * 7 + Math.floor(row / 5),
  ][position]!;
  const lanes = Array.from({ length: laneCount(type) }, (_, lane) => {
    return scalarConstant(laneType(type), pool[(index + lane * 5) % pool.length]!);
  });
  return type.kind === "scalar" ? lanes[0]! : compositeConstant(type, lanes);
}

function lanesOf(value: Constant) {
  if (value.kind === "scalar") return [value];
  return Array.from(
    { length: laneCount(value.type) },
    (_, lane) => constantPart(value, lane) as ScalarConstant,
  );
}

function agrees(op: OpName, { type, value }: ScalarConstant, actual: Scalar) {
  if (value === actual || (Number.isNaN(value) && Number.isNaN(actual))) return true;
  const [wanted, error] = [Number(value), Math.abs(Number(value) - Number(actual))];
  // A device may round a tie either way when it packs.
  if (op.startsWith("pack")) return fieldsAreClose(wanted, Number(actual));
  if (type.family === "int" || EXACT.has(op)) return false;
  // Outside a function's domain, Vulkan promises nothing.
  if (!Number.isFinite(wanted)) return true;
  const epsilon = 2 ** -{ 16: 10, 32: 23, 64: 52 }[type.bits as 16]!;
  const ulps = type.bits === 16 ? 64 : Math.min(Math.max(OPS[op].ulps ?? 0, 64), 4096);
  // Vulkan promises of an f64 only the precision of an f32.
  return error <= Math.max(1, Math.abs(wanted)) * ulps * Math.max(epsilon, 2 ** -23);
}

function fieldsAreClose(a: number, b: number) {
  return [0, 8, 16, 24].every(
    (shift) => Math.abs(((a >>> shift) & 255) - ((b >>> shift) & 255)) <= 1,
  );
}

onEachAdapter((driver) => {
  const { i16, u64, f32, f64 } = SCALARS;
  const vectors = [
    vectorOf(i16, 2),
    vectorOf(i32, 3),
    vectorOf(u64, 2),
    vectorOf(f32, 3),
    vectorOf(f64, 2),
  ];
  const types = [...NUMBERS, ...vectors];
  const packable = [vectorOf(f32, 2), vectorOf(f32, 4)];
  it.for([...types, ...packable].map((type) => [typeName(type), type] as const))(
    "computes on %s",
    async ([, type]) => {
      const cases = casesFor(type).filter(
        ({ op }) => !packable.includes(type as never) || op.startsWith("pack"),
      );
      const expected = (each: Case, row: number) => {
        return evaluateBuilt((b) =>
          each.build(
            b,
            each.operands.map((_, at) => operandAt(each, at, row)),
          ),
        )!;
      };
      const records = cases.map((each) => {
        const parts = [...each.operands, expected(each, 0).type];
        return structOf(
          "",
          parts.map((part) => ({ name: "", type: part })),
        );
      });
      const table = structOf(
        "",
        records.map((record) => ({ name: "", type: record })),
      );
      const rows = arrayOf(table, ROWS);
      const data: Global = {
        kind: "global",
        name: "data",
        type: pointerTo("storage", rows),
        access: "readWrite",
        binding: { set: 0, binding: 0 },
      };
      const entry = newFunction("main");
      const b = new Builder(entry.region);
      const own = b.element(data, b.op("localIndex", []));
      for (const [index, { operands, build }] of cases.entries()) {
        const record = b.member(own, index);
        const args = operands.map((_, at) => b.load(b.member(record, at)));
        b.store(b.member(record, operands.length), build(b, args));
      }
      b.return();

      const view = new DataView(new ArrayBuffer(rows.size));
      const offset = (row: number, index: number, at: number) => {
        return (
          row * rows.stride + table.members[index]!.offset + records[index]!.members[at]!.offset
        );
      };
      const eachCell = (visit: (each: Case, index: number, row: number) => void) => {
        for (const [index, each] of cases.entries()) {
          for (let row = 0; row < ROWS; row++) visit(each, index, row);
        }
      };
      eachCell((each, index, row) => {
        for (const at of each.operands.keys()) {
          for (const [lane, { type, value }] of lanesOf(operandAt(each, at, row)).entries()) {
            writeScalar(view, offset(row, index, at) + lane * type.size, type, value);
          }
        }
      });
      const module = {
        entry,
        functions: [],
        globals: [data],
        overrides: [],
        workgroupSize: [ROWS, 1, 1] as const,
      };
      await run(driver(), module, [view]);

      const faults = new Map<string, string>();
      eachCell((each, index, row) => {
        for (const [lane, wanted] of lanesOf(expected(each, row)).entries()) {
          const at = offset(row, index, each.operands.length) + lane * wanted.type.size;
          const actual = readScalar(view, at, wanted.type);
          if (agrees(each.op, wanted, actual)) continue;
          const args = each.operands.map((_, at) =>
            lanesOf(operandAt(each, at, row)).map(({ value }) => value),
          );
          faults.set(
            each.title,
            `${each.title}(${args.join("; ")}) lane ${lane}: ${actual}, not ${wanted.value}`,
          );
        }
      });
      expect([...faults.values()]).toEqual([]);
    },
  );
});
