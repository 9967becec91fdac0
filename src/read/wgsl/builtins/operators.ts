/** The overloads of WGSL's operators, but for `&&`, `||` and those on pointers. */
import type { OpName } from "../../../ir/ops/table.js";
import { minOf } from "../../../ir/scalar.js";
import { lanewiseOp, mapLanes } from "../../common/lanes.js";
import { checkRange, constLanes, constPairs } from "../conversions.js";
import {
  abstractInt,
  bool,
  FLOATS,
  INTS,
  laneOf,
  type Matrix,
  matrixOf,
  NUMBERS,
  SCALARS,
  SIGNED,
  u32,
  type Vector,
  vectorOf,
} from "../types.js";
import {
  alike,
  BOOLS,
  type Build,
  type Check,
  emit,
  emitSpread,
  LANE,
  lanesOf,
  MATRICES,
  type Overload,
  type Pattern,
  T,
  VECTORS,
} from "./overloads.js";

/** Concrete integers wrap, but abstract ones must not. */
function noOverflow(exact: (a: bigint, b: bigint) => bigint): Check {
  return (context, [left, right]) => {
    if (laneOf(left.type) !== abstractInt) return;
    for (const [a, b] of constPairs(left, right)) checkRange(context, exact(a, b), left.type);
  };
}

const checkSum = noOverflow((a, b) => a + b);
const checkDifference = noOverflow((a, b) => a - b);
const checkProduct = noOverflow((a, b) => a * b);

const checkDivision: Check = (context, [left, right]) => {
  const lane = laneOf(left.type)!.ir;
  if (lane.family !== "int") return;
  if (constLanes(right).some((divisor) => Number(divisor) === 0)) {
    context.cannotEvaluate("this divides by zero");
  }
  for (const [a, b] of constPairs(left, right)) {
    if (a === minOf(lane) && b === -1n) checkRange(context, -a, left.type);
  }
};

const checkCount: Check = (context, [value, counts]) => {
  const lane = laneOf(value.type)!;
  const tooFar = constLanes(counts).find((count) => count >= lane.ir.bits);
  if (tooFar === undefined || lane.abstract) return;
  context.cannotEvaluate(`${lane.name} cannot be shifted by ${tooFar} bits`);
};

const checkShiftLeft: Check = (context, args) => {
  checkCount(context, args);
  for (const [value, count] of constPairs(args[0], args[1])) {
    checkRange(context, value << (count < 64n ? count : 64n), args[0].type);
  }
};

/** An abstract integer may be shifted further than it has bits. */
const shiftRight: Build = (b, [value, count], result) => {
  return b.shr(value, laneOf(result) === abstractInt ? b.min(count, 63) : count);
};

function arithmetic(op: OpName, check: Check): Overload[] {
  const mixed = { lanes: NUMBERS, build: emitSpread(op), check, ...VECTORS };
  return [
    alike(op, NUMBERS, 2, { check }),
    { ...mixed, takes: [T, LANE] },
    { ...mixed, takes: [LANE, T] },
  ];
}

function byColumns(op: OpName): Overload {
  const build: Build = (b, args) => lanewiseOp(b, op, args);
  return { lanes: FLOATS, takes: [T, T], build, ...MATRICES };
}

const scaleMatrix: Build = (b, args) => {
  const [matrix, factor] = args[0].type.kind === "matrix" ? args : args.toReversed();
  return mapLanes(b, [matrix!], ([column]) => b.mul(column!, b.splat(factor!, column!.type)));
};

const COLUMN: Pattern = (t) => (t as Matrix).element;
const ROW: Pattern = (t) => vectorOf(laneOf(t)!, (t as Matrix).length);

/** A matrix with as many columns as the right operand, if that is a matrix. */
function asWideAsRight(column: Pattern): Pattern {
  return (t, args) => {
    const { type } = args[1]!;
    return matrixOf(column(t, args) as Vector, type.kind === "matrix" ? type.length : 2);
  };
}

const PRODUCT = { lanes: FLOATS, build: emit("matrixProduct"), ...MATRICES };
const MATRIX_PRODUCTS: readonly Overload[] = [
  { ...PRODUCT, takes: [T, LANE], build: scaleMatrix },
  { ...PRODUCT, takes: [LANE, T], build: scaleMatrix },
  { ...PRODUCT, takes: [T, ROW], gives: COLUMN },
  { ...PRODUCT, takes: [T, asWideAsRight(ROW)], gives: asWideAsRight(COLUMN) },
  {
    ...PRODUCT,
    ...VECTORS,
    takes: [T, asWideAsRight(T)],
    gives: (t, args) => ROW(asWideAsRight(T)(t, args), args),
  },
];

export const BINARY_OPERATORS: Readonly<Record<string, readonly Overload[]>> = {
  "+": [...arithmetic("add", checkSum), byColumns("add")],
  "-": [...arithmetic("sub", checkDifference), byColumns("sub")],
  "*": [...arithmetic("mul", checkProduct), ...MATRIX_PRODUCTS],
  "/": arithmetic("div", checkDivision),
  "%": arithmetic("rem", checkDivision),
  "&": [alike("and", [...INTS, bool], 2)],
  "|": [alike("or", [...INTS, bool], 2)],
  "^": [alike("xor", INTS, 2)],
  "<<": [{ lanes: INTS, takes: [T, lanesOf(u32)], build: emit("shl"), check: checkShiftLeft }],
  ">>": [{ lanes: INTS, takes: [T, lanesOf(u32)], build: shiftRight, check: checkCount }],
  "==": [alike("eq", SCALARS, 2, { gives: BOOLS })],
  "!=": [alike("ne", SCALARS, 2, { gives: BOOLS })],
  "<": [alike("lt", NUMBERS, 2, { gives: BOOLS })],
  "<=": [alike("le", NUMBERS, 2, { gives: BOOLS })],
  ">": [alike("gt", NUMBERS, 2, { gives: BOOLS })],
  ">=": [alike("ge", NUMBERS, 2, { gives: BOOLS })],
};

export const UNARY_OPERATORS: Readonly<Record<string, readonly Overload[]>> = {
  "-": [alike("neg", SIGNED, 1)],
  "!": [alike("not", [bool], 1)],
  "~": [alike("not", INTS, 1)],
};
