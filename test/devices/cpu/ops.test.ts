/** Every pure op on every type, in each way that a gang can hold it, against the interpreter. */
import { setFlagsFromString } from "node:v8";
import { expect, it } from "vitest";
import { openSim } from "../../../src/devices/sim/index.js";
import { Builder } from "../../../src/ir/builder.js";
import { type Global, newFunction, type Value } from "../../../src/ir/module.js";
import { OPS, type OpName } from "../../../src/ir/ops/table.js";
import {
  maxOf,
  minOf,
  readScalar,
  type Scalar,
  toScalar,
  writeScalar,
} from "../../../src/ir/scalar.js";
import * as types from "../../../src/ir/types.js";
import { sampleOf } from "../../support/needs.js";
import { run, useCpu } from "./harness.js";

const { arrayOf, i32, isBool, laneCount, laneType, SCALARS, u32, vectorOf, withLanes } = types;
const NUMBERS = Object.values(SCALARS).filter((type) => !isBool(type));
const SAMPLES = 24;
const ROWS = SAMPLES * SAMPLES;

function samples(type: types.ScalarType): Scalar[] {
  if (type.family === "int") {
    const small = [
      0, 1, -1, 2, 3, -3, 7, -7, 8, 15, 16, 31, 33, 64, 130, -140, -1070, 1100, 65_520,
    ];
    return [
      ...small,
      2n ** 24n + 1n,
      0x5a5a_5a5a_5a5a_5a5an,
      2n ** 60n + 2n ** 36n + 1n,
      minOf(type),
      maxOf(type),
    ];
  }
  const ordinary = [0, -0, 1, -1, 0.3, -0.45, 0.5, -1.5, 2.5, 3.25, -7.5, 80.1, -100.5, 200.75];
  const extreme = [1 + 2 ** -11 + 2 ** -40, 3e-7, 1e-40, 1e-310, 65_519, -65_520, 5e9];
  return [...ordinary, ...extreme, Infinity, -Infinity, Number.NaN];
}

interface Case {
  readonly op: OpName;
  readonly operands: types.Type[];
  readonly declared?: types.Type;
}

function casesFor(type: types.Type): Case[] {
  const [counts, exponents] = [withLanes(type, u32), withLanes(type, i32)];
  const shapes = [
    [type],
    [type, type],
    [type, type, type],
    [type, counts],
    [type, exponents],
    [type, counts, counts],
    [type, type, counts, counts],
  ];
  const accepts = ({ op, operands, declared }: Case) => {
    try {
      const result = OPS[op].effect === "pure" && OPS[op].signature!(operands, {}, declared);
      return result && types.familyOf(result) && !op.startsWith("ballot.");
    } catch {
      return false;
    }
  };
  const plain = (Object.keys(OPS) as OpName[]).flatMap((op) => {
    return shapes.map((operands) => ({ op, operands })).find(accepts) ?? [];
  });
  const casts = Object.values(SCALARS).flatMap((to): Case[] => [
    { op: "convert", operands: [type], declared: withLanes(type, to) },
    ...[to, vectorOf(to, 2), vectorOf(to, 4)].map(
      (declared): Case => ({ op: "bitcast", operands: [type], declared }),
    ),
  ]);
  return [...plain, ...casts.filter(accepts)];
}

function agrees(op: OpName, type: types.ScalarType, wanted: Scalar, found: Scalar) {
  if (Object.is(wanted, found)) return true;
  if (type.family === "int") return false;
  const eitherZero = ["min", "max", "clamp", "sign", "smoothstep"].includes(op);
  if (eitherZero && wanted === found) return true;
  if (OPS[op].ulps === undefined || op === "div" || op === "sqrt") return false;
  const epsilon = 2 ** -{ 16: 10, 32: 23, 64: 52 }[type.bits as 16]!;
  const tiniest = 2 ** -{ 16: 24, 32: 149, 64: 1074 }[type.bits as 16]!;
  const ulps = op === "pow" ? 256 : 4;
  return (
    Math.abs(Number(wanted) - Number(found)) <= Math.abs(Number(wanted)) * ulps * epsilon + tiniest
  );
}

function buffer(name: string, element: types.Type, binding: number): Global {
  const type = types.pointerTo("storage", arrayOf(element, undefined));
  return { kind: "global", name, type, access: "readWrite", binding: { set: 0, binding } };
}

// Other tests are over before V8 has optimised their kernels.
setFlagsFromString("--no-liftoff");

const driver = useCpu();

async function compare(type: types.Type, workgroupSize: number) {
  const lane = laneType(type);
  const cases = casesFor(type);
  const pools = [...new Set([lane, u32, i32])];
  const inputs = pools.map((pool, at) => buffer(pool.name, withLanes(type, pool), at));
  const entry = newFunction("main");
  const b = new Builder(entry.region);
  const row = b.extract(b.op("globalId", []), 0);
  const picks = [row, b.div(row, SAMPLES), b.div(row, 5), b.div(row, 7)];
  const results = cases.map(({ op, operands, declared }): Value => {
    const args = operands.map((operand, at) => {
      const index = b.binary("rem", picks[at]!, SAMPLES);
      return b.load(b.element(inputs[pools.indexOf(laneType(operand))]!, index));
    });
    // The interpreter is exact where a device need only follow the expansion.
    const loose = lane.family === "float" && ["fma", "rem", "mod"].includes(op);
    const result = loose
      ? OPS[op].expand!(b, args as never, { attributes: {} } as never)
      : b.op(op, args, {}, declared);
    return isBool(result.type) ? b.convert(result, withLanes(result.type, u32)) : result;
  });
  const record = types.structOf(
    "",
    results.map(({ type }) => ({ name: "", type })),
  );
  const out = buffer("out", record, inputs.length);
  for (const [at, result] of results.entries()) b.store(b.member(b.element(out, row), at), result);
  b.return();
  const module = {
    entry,
    functions: [],
    globals: [...inputs, out],
    overrides: [],
    workgroupSize: [workgroupSize, 1, 1] as const,
  };

  const valueAt = (pool: types.ScalarType, index: number, component: number) => {
    return toScalar(pool, samples(pool)[(index + component * 5) % SAMPLES]!);
  };
  const arrays = pools.map((pool) => {
    const stride = types.naturalStride(withLanes(type, pool));
    const view = new DataView(new ArrayBuffer(SAMPLES * stride));
    for (let index = 0; index < SAMPLES; index++) {
      for (let at = 0; at < laneCount(type); at++) {
        writeScalar(view, index * stride + at * pool.size, pool, valueAt(pool, index, at));
      }
    }
    return view;
  });
  const [wanted, found] = await Promise.all(
    [openSim(), driver()].map(async (device) => {
      const after = await run(device, module, [...arrays, new Uint8Array(ROWS * record.size)], {
        groups: ROWS / workgroupSize,
      });
      return new DataView(after.at(-1)!);
    }),
  );
  const faults = new Map<number, string>();
  for (const [index, { type: result, offset }] of record.members.entries()) {
    const { op } = cases[index]!;
    for (let cell = 0; cell < ROWS * laneCount(result); cell++) {
      const [at, component] = [cell % ROWS, Math.floor(cell / ROWS)];
      const scalar = laneType(result);
      const [a, z] = [wanted!, found!].map((view) =>
        readScalar(view, at * record.size + offset + component * scalar.size, scalar),
      );
      const operands = [at, Math.floor(at / SAMPLES)].map((pick) => valueAt(lane, pick, component));
      if (agrees(op, scalar, a!, z!)) continue;
      // A NaN's bits are nobody's to rely on.
      if (op === "pack2x16float" || op === "copySign") {
        if ([0, 1].some((other) => Number.isNaN(valueAt(lane, at, other)))) continue;
      }
      faults.set(index, `${op} to ${types.typeName(result)} of ${operands}: ${z}, not ${a}`);
    }
  }
  expect([...faults.values()]).toEqual([]);
}

const named = NUMBERS.map((type) => [type.name, type] as const);

it.for(named)("computes on %s in vectors", ([, type]) => compare(type, 8));

it.for(sampleOf(named, 3))("computes on %s in scalars", ([, type]) => compare(type, 1));

it.for(named.filter(([, { bits }]) => bits === 32))(
  "computes on vec4<%s> as one vector",
  ([, type]) => {
    return compare(vectorOf(type, 4), 1);
  },
);

it.for(
  sampleOf(
    [
      vectorOf(SCALARS.f32, 4),
      vectorOf(SCALARS.f32, 2),
      vectorOf(SCALARS.f16, 3),
      vectorOf(SCALARS.i8, 4),
      vectorOf(SCALARS.u64, 2),
    ],
    2,
    1,
  ).map((type) => [types.typeName(type), type] as const),
)("computes on %s in vectors", ([, type]) => compare(type, 4));
