/** JavaScript's operators. On compile-time operands they are JavaScript's own. */

import { UNCHECKED } from "../../../ir/attributes.js";
import { constant } from "../../../ir/constants.js";
import type { Value } from "../../../ir/module.js";
import type { OpName } from "../../../ir/ops/table.js";
import {
  bool,
  i32,
  i64,
  isBool,
  isFloat,
  isInt,
  laneType,
  type Type,
  u32,
  u64,
  withLanes,
} from "../../../ir/types.js";
import { boolAsNumber, fits } from "./coerce.js";
import { mayBeOneObject } from "./identity.js";
import { describe, expected, mistake, nameOf, natively, usable } from "./mistakes.js";
import { onKnown, toCount, toLanes, unify } from "./operands.js";
import type { Stage } from "./stage.js";
import {
  Callable,
  Choice,
  isNumeric,
  isPrimitive,
  isRuntime,
  Runtime,
  type Staged,
  Text,
  TypeValue,
} from "./values.js";

/** They take any primitives; calling them numbers only satisfies the type checker. */
const KNOWN_BINARY: Readonly<Record<string, (a: number, b: number) => Staged>> = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => a / b,
  "%": (a, b) => a % b,
  "**": (a, b) => a ** b,
  "&": (a, b) => a & b,
  "|": (a, b) => a | b,
  "^": (a, b) => a ^ b,
  "<<": (a, b) => a << b,
  ">>": (a, b) => a >> b,
  ">>>": (a, b) => a >>> b,
  "<": (a, b) => a < b,
  "<=": (a, b) => a <= b,
  ">": (a, b) => a > b,
  ">=": (a, b) => a >= b,
  "===": (a, b) => a === b,
  "!==": (a, b) => a !== b,
  // biome-ignore-start lint/suspicious/noDoubleEquals: this is what they mean
  "==": (a, b) => a == b,
  "!=": (a, b) => a != b,
  // biome-ignore-end lint/suspicious/noDoubleEquals: this is what they mean
};

const KNOWN_UNARY = {
  "+": (a: number): number => +a,
  "-": (a: number): number => -a,
  "~": (a: number): number => ~a,
};

const ARITHMETIC: Readonly<Record<string, OpName>> = {
  "+": "add",
  "-": "sub",
  "*": "mul",
  "/": "div",
  "%": "rem",
  "<": "lt",
  "<=": "le",
  ">": "gt",
  ">=": "ge",
};
const BITWISE: Readonly<Record<string, OpName>> = { "&": "and", "|": "or", "^": "xor" };
const EQUALITY: Readonly<Record<string, OpName>> = {
  "===": "eq",
  "==": "eq",
  "!==": "ne",
  "!=": "ne",
};

export function binary(stage: Stage, operator: string, left: Staged, right: Staged): Staged {
  if (!(left instanceof Runtime || right instanceof Runtime)) {
    if (operator === "+" && (left instanceof Text || right instanceof Text)) {
      return new Text([left, right]);
    }
    if (isPrimitive(left) && isPrimitive(right)) return knownBinary(operator, left, right);
    return onKnown(stage, [left, right], ([a, b]) => knownBinary(operator, a, b));
  }
  if (operator in EQUALITY) return equality(stage, operator, left, right);
  if (operator === "+" && [left, right].some(isTextual)) return new Text([left, right]);
  if (operator in BITWISE && isLogical(left) && isLogical(right)) {
    return new Runtime(runtimeBinary(stage, operator, left, right));
  }
  const [a, b] = [left, right].map((operand) => {
    return typeof operand === "boolean" ? Number(operand) : boolAsNumber(stage.b, operand);
  });
  if (!(a instanceof Runtime || b instanceof Runtime)) return binary(stage, operator, a, b);
  return new Runtime(runtimeBinary(stage, operator, a, b));
}

function isTextual(value: Staged): boolean {
  return typeof value === "string" || value instanceof Text;
}

function isLogical(value: Staged): boolean {
  return typeof value === "boolean" || (value instanceof Runtime && isBool(value.type));
}

function knownBinary(operator: string, left: Staged, right: Staged): Staged {
  if (isPrimitive(left) && isPrimitive(right)) {
    return natively(() => KNOWN_BINARY[operator]!(left as number, right as number));
  }
  if (operator in EQUALITY) return isIdentical(left, right) === (EQUALITY[operator] === "eq");
  throw expected(`a number for \`${operator}\``, isPrimitive(left) ? right : left);
}

function isIdentical(left: Staged, right: Staged): boolean {
  if (usable(left) === usable(right)) return true;
  const areTexts = isTextual(left) && isTextual(right);
  if (!areTexts && !mayBeOneObject(left, right)) return false;
  throw mistake(
    "only the device could tell whether these are the same",
    "compare numbers that tell them apart, such as their indices",
  );
}

function equality(stage: Stage, operator: string, left: Staged, right: Staged): Staged {
  const op = EQUALITY[operator]!;
  const comparable = (value: Staged): boolean => {
    const known = isNumeric(usable(value)) || typeof value === "boolean";
    return known || value instanceof Runtime || value instanceof Choice;
  };
  if (!comparable(left) || !comparable(right)) return op === "ne";
  // Minifiers write `x == 1` for `x == true`, and the reverse.
  const loose = operator.length === 2 && isLogical(left) !== isLogical(right);
  if (loose) {
    return binary(stage, `${operator}=`, unary(stage, "+", left), unary(stage, "+", right));
  }
  const operands = unify(stage, [left, right]);
  checkComparable(operator, operands[0]!.type);
  return new Runtime(stage.op(op, operands));
}

function checkComparable(operator: string, type: Type): void {
  if (type.kind === "scalar") return;
  const method = EQUALITY[operator] ?? ARITHMETIC[operator];
  throw mistake(
    `\`${operator}\` does not compare a ${nameOf(type)}`,
    `compare vectors lane by lane: t.all(a.${method}(b))`,
  );
}

function runtimeBinary(stage: Stage, operator: string, left: Staged, right: Staged): Value {
  checkNoMatrix(operator, [left, right]);
  if (operator === "**") return power(stage, left, right);
  if (operator === "<<" || operator === ">>" || operator === ">>>") {
    return shift(stage, operator, left, right);
  }
  // Adding -1 to an unsigned value is subtracting 1.
  const offset = (operator === "+" || operator === "-") && [left, right].some(isUnsigned);
  const operands = unify(stage, [left, right], offset || operator in BITWISE);
  const { type } = operands[0]!;
  if (operator in BITWISE) {
    checkBits(operator, type);
    return stage.op(BITWISE[operator]!, operands);
  }
  if (operator === "/" && isInt(type)) {
    throw mistake(
      `\`/\` on ${nameOf(type)} would not give the fraction that it gives in JavaScript`,
      "write t.idiv(a, b) to divide integers, or t.f32(a) / t.f32(b) for the fraction",
    );
  }
  if (/[<>]/.test(operator)) checkComparable(operator, type);
  return stage.op(ARITHMETIC[operator]!, operands);
}

function checkNoMatrix(operator: string, operands: readonly Staged[]): void {
  if (!operands.some((operand) => isRuntime(operand) && operand.type.kind === "matrix")) return;
  throw mistake(`\`${operator}\` does not work on a matrix`, "use its methods: add, sub and mul");
}

function isUnsigned(value: Staged): boolean {
  return value instanceof Runtime && isInt(value.type) && !laneType(value.type).signed;
}

function checkBits(operator: string, type: Type): void {
  if (isInt(type) || isBool(type)) return;
  throw mistake(
    `\`${operator}\` needs integers, not ${nameOf(type)}`,
    "write t.i32(x) or t.u32(x) for a float's whole part, or t.bitcast(x, t.u32) for its bits",
  );
}

/** A small whole exponent multiplies, which is exact and, unlike `pow`, right for a negative base. */
export function power(stage: Stage, base: Staged, exponent: Staged): Value {
  const whole = typeof exponent === "bigint" || Number.isInteger(exponent);
  const count = whole ? Number(exponent) : Number.NaN;
  if (base instanceof Runtime && Math.abs(count) <= 64 && (count >= 0 || isFloat(base.type))) {
    const one = constant(base.type, 1);
    let product: Value | undefined;
    for (const bit of Math.abs(count).toString(2)) {
      if (product) product = stage.op("mul", [product, product]);
      if (bit === "1") product = product ? stage.op("mul", [product, base.value]) : base.value;
    }
    return count < 0 ? stage.op("div", [one, product!]) : (product ?? one);
  }
  const operands = unify(stage, [base, exponent]);
  if (isFloat(operands[0]!.type)) return stage.op("pow", operands);
  throw mistake(
    "an integer power needs a compile-time exponent from 0 to 64",
    "write 1 << n for a power of two, or convert both sides to floats",
  );
}

/** The type that a compile-time number takes when it is shifted by a run-time count. */
function shiftedType(operator: string, value: Staged, count: Runtime): Type {
  const values = value instanceof Choice ? [...value.options.values()] : [value];
  const negative = values.some((option) => isNumeric(option) && option < 0);
  if (typeof values[0] === "bigint") return withLanes(count.type, negative ? i64 : u64);
  if (operator === ">>" && (negative || !values.every((option) => fits(option, i32)))) {
    return withLanes(count.type, i32);
  }
  return laneType(count.type).bits >= 32 ? count.type : withLanes(count.type, u32);
}

export function shift(stage: Stage, operator: string, left: Staged, right: Staged): Value {
  const { b } = stage;
  if (right instanceof Runtime) checkBits(operator, right.type);
  const type = left instanceof Runtime ? left.type : shiftedType(operator, left, right as Runtime);
  checkBits(operator, type);
  if (operator === ">>" && left instanceof Runtime && type === u32) {
    throw mistake(
      "in JavaScript `>>` treats the top bit of a u32 as a sign",
      "write >>> to shift an unsigned value",
    );
  }
  const given = toLanes(stage, left, type, true);
  const value = operator === ">>>" ? b.asUnsigned(given) : given;
  const op = operator === "<<" ? "shl" : "shr";
  const countType = withLanes(type, u32);
  if (isNumeric(right) && fits(right, i64)) {
    const masked = Number(BigInt(right) & BigInt(laneType(type).bits - 1));
    return masked === 0 ? value : b.op(op, [value, constant(countType, masked)], UNCHECKED);
  }
  return stage.op(op, [value, toCount(stage, right, countType)]);
}

export function unary(stage: Stage, operator: "+" | "-" | "~", given: Staged): Staged {
  const operand = boolAsNumber(stage.b, given);
  if (operand instanceof Runtime) {
    if (operator === "+") return operand;
    checkNoMatrix(operator, [operand]);
    if (operator === "~") checkBits(operator, operand.type);
    return new Runtime(stage.op(operator === "-" ? "neg" : "not", [operand.value]));
  }
  return onKnown(stage, [operand], ([value]) => {
    if (!isPrimitive(value)) throw expected(`a number for \`${operator}\``, value);
    return natively(() => KNOWN_UNARY[operator](value as number));
  });
}

export function typeOfOperator(stage: Stage, operand: Staged): Staged {
  return onKnown(stage, [operand], ([value]) => {
    if (value instanceof Runtime && value.type.kind === "scalar") {
      if (value.type === bool) return "boolean";
      return value.type === u64 || value.type === i64 ? "bigint" : "number";
    }
    if (value instanceof Callable || value instanceof TypeValue) return "function";
    return value instanceof Text ? "string" : typeof usable(value);
  });
}

/** Joins the pieces of a template string. */
export function concatenate(pieces: readonly Staged[]): Staged {
  const spelled = pieces.map((piece) => (piece instanceof TypeValue ? nameOf(piece.type) : piece));
  if (spelled.every(isPrimitive)) return natively(() => spelled.map(String).join(""));
  return new Text(spelled);
}

export function propertyKey(key: Staged): string {
  if (isPrimitive(key)) return String(key);
  throw mistake(`a property's name must be known at compile time, not ${describe(usable(key))}`);
}
