import { describe, expect, it } from "vitest";
import { ORDERS, SCOPES, UNCHECKED } from "../../../src/ir/attributes.js";
import { Builder } from "../../../src/ir/builder.js";
import { InvalidIr } from "../../../src/ir/invalid.js";
import { newFunction } from "../../../src/ir/module.js";
import { OPS, resultTypeOf } from "../../../src/ir/ops/table.js";
import { maxOf, minOf, readScalar, toScalar, writeScalar } from "../../../src/ir/scalar.js";
import { arrayOf, bool, i32, pointerTo, SCALARS, u32 } from "../../../src/ir/types.js";
import { interpret } from "../../support/interpret.js";
import { RUNNERS } from "./runners.js";

const NUMBERS = Object.values(SCALARS).filter((type) => type !== bool);
const FLOATS = [0, -0, 1, -1.5, 2.5, 0.3, -7.5, 300, 3e9, -1e19, 1e-5, NaN, Infinity];
const EPSILON = { 16: 2 ** -10, 32: 2 ** -23, 64: 2 ** -52 };

function samples(type) {
  if (type.family === "float") return FLOATS.map((value) => toScalar(type, value));
  const [min, max] = [minOf(type), maxOf(type)];
  const values = [0, 1, -1, 3, -7, 16, 33, 64, min, max, max - 1n, 0x0123456789abcdefn, 65535];
  return values.map((value) => toScalar(type, value));
}

const COUNT = FLOATS.length;
const ROWS = COUNT * COUNT;

function bufferOf(type, binding) {
  const pointer = pointerTo("storage", arrayOf(type, undefined, 8));
  return {
    kind: "global",
    type: pointer,
    name: "",
    access: "readWrite",
    binding: { set: 0, binding },
  };
}

function accepts(op, args, declared) {
  try {
    return resultTypeOf(op, args, {}, declared, undefined);
  } catch (error) {
    if (error instanceof InvalidIr) return undefined;
    throw error;
  }
}

/** Each invocation takes one pair of samples, and stores what `fill` records to a row of its own. */
function build(type, fill) {
  const entry = newFunction("main");
  const b = new Builder(entry.region);
  const input = bufferOf(type, 0);
  const views = new Map(NUMBERS.map((lane) => [lane, bufferOf(lane, 1)]));
  const row = b.op("localIndex", []);
  const positions = [b.div(row, COUNT), b.binary("rem", row, COUNT)];
  positions.push(b.binary("rem", b.mul(row, 5), COUNT));
  const operands = positions.map((at) => b.load(b.element(input, at, UNCHECKED)));
  const columns = [];
  const cell = (label, lane) => {
    const at = b.add(row, ROWS * columns.length);
    columns.push({ label, type: lane });
    return b.element(views.get(lane), at, UNCHECKED);
  };
  const record = (label, value) => {
    const stored = value.type === bool ? b.convert(value, u32) : value;
    b.store(cell(label, stored.type), stored);
  };
  fill({ b, operands, positions, record, cell });
  b.return();
  const globals = [input, ...views.values()];
  const module = { entry, functions: [], globals, overrides: [], workgroupSize: [ROWS, 1, 1] };
  return { module, columns };
}

function everyPureOp({ b, operands: [x, y, z], positions, record }) {
  const [count, offset] = [b.mul(positions[1], 7), b.mul(positions[2], 3)];
  const exponent = b.sub(b.bitcast(count, i32), 20);
  const shapes = [
    [x],
    [x, y],
    [x, y, z],
    [x, count],
    [x, exponent],
    [x, offset, count],
    [x, y, offset, count],
  ];
  for (const [op, row] of Object.entries(OPS)) {
    if (row.effect !== "pure" || op === "convert" || op === "bitcast") continue;
    const args = shapes.find((shape) => accepts(op, shape)?.kind === "scalar");
    if (args) record(op, b.op(op, args));
    if (args && row.optional?.includes("precise")) record(op, b.op(op, args, { precise: true }));
  }
  for (const to of Object.values(SCALARS)) {
    record(`convert to ${to.name}`, b.convert(x, to));
    if (accepts("bitcast", [x], to)) record(`bitcast to ${to.name}`, b.bitcast(x, to));
  }
  if (x.type.family !== "int" || x.type.bits !== 32) return;
  const [start, width] = [positions[1], positions[2]];
  record("bare extractBits", b.op("extractBits", [x, start, width], UNCHECKED));
  record("extractBits of 8", b.op("extractBits", [x, start, b.constant(u32, 8)], UNCHECKED));
  record("bare insertBits", b.op("insertBits", [x, y, start, width], UNCHECKED));
}

function everyAtomic({ b, operands: [x, y, z], record, cell }) {
  for (const op of Object.keys(OPS).filter((name) => name.startsWith("atomic."))) {
    for (const [index, order] of ORDERS.entries()) {
      const pointer = cell(`cell after ${op}`, x.type);
      b.store(pointer, x);
      if (op === "atomic.store") b.emit(op, [pointer, y], { order, scope: "device" });
      const args = [[pointer], [pointer, y], [pointer, y, z]].find((shape) => accepts(op, shape));
      if (args) record(op, b.op(op, args, { order, scope: SCOPES[(index + 2) % 3] }));
    }
  }
}

function agrees(label, type, found, wanted) {
  if (found === wanted || (Number.isNaN(found) && Number.isNaN(wanted))) return true;
  const row = OPS[label];
  if (type.family !== "float" || !(row?.ulps || row?.expand)) return false;
  return Math.abs(found - wanted) <= 8 * EPSILON[type.bits] * Math.max(1, Math.abs(wanted));
}

/** The IR promises nothing for these operands. */
function isUnsure(label, x, y) {
  // A device may fuse a product with a sum, which shows where large terms cancel.
  if (["mix", "reflect", "refract"].includes(label)) {
    return !(Math.abs(x) <= 1 && Math.abs(y) <= 1 && x !== y);
  }
  if (label === "pow") return !(x > 0 && Number.isFinite(y));
  if (label === "mod") {
    return (
      typeof x === "number" &&
      !(
        Number.isInteger(x) &&
        Number.isInteger(y) &&
        y !== 0 &&
        Math.abs(x) < 1e6 &&
        Math.abs(y) < 1e6
      )
    );
  }
  return label.startsWith("frexp") && !Number.isFinite(x);
}

async function compareWithSim(run, types, fill) {
  const launches = types.map((type) => {
    const { module, columns } = build(type, fill);
    const input = new DataView(new ArrayBuffer(COUNT * 8));
    for (const [at, value] of samples(type).entries()) writeScalar(input, at * 8, type, value);
    const [wanted, found] = [0, 1].map(
      () => new DataView(new ArrayBuffer(ROWS * columns.length * 8)),
    );
    interpret(module, { buffers: [input, wanted] });
    return { module, groups: [1, 1, 1], buffers: [input, found], type, columns, wanted, found };
  });
  await run(launches);
  const faults = launches.flatMap(({ type: operand, columns, wanted, found }) => {
    const values = samples(operand);
    return columns.flatMap(({ label, type }, column) => {
      for (let row = 0; row < ROWS; row++) {
        const [x, y] = [values[Math.floor(row / COUNT)], values[row % COUNT]];
        const [ours, right] = [found, wanted].map((view) =>
          readScalar(view, (column * ROWS + row) * 8, type),
        );
        if (
          agrees(label, type, ours, right) ||
          (operand.family === "float" && isUnsure(label, x, y))
        ) {
          continue;
        }
        return `${operand.name} ${label}(${x}, ${y}) gave ${ours}, not ${right}`;
      }
      return [];
    });
  });
  expect(faults).toEqual([]);
}

describe.each(RUNNERS)("CUDA's spellings, on the $place against sim", ({ absent, run }) => {
  it.skipIf(absent)(
    "cover every pure op on every scalar type",
    async () => {
      await compareWithSim(run, NUMBERS, everyPureOp);
    },
    180_000,
  );

  it.skipIf(absent)(
    "cover every atomic with every order",
    async () => {
      await compareWithSim(
        run,
        NUMBERS.filter(({ bits }) => bits >= 32),
        everyAtomic,
      );
    },
    180_000,
  );
});
