/**
 * What is known of a value across a gang, the run of invocations that execute together. Everything
 * here holds for inactive lanes too, which is why they may follow an index that needs no check.
 */
import type { ScalarConstant } from "../../ir/constants.js";
import type { OpName } from "../../ir/ops/table.js";
import { i32, type Type, u32 } from "../../ir/types.js";

/** Who agrees on a value or a branch: the workgroup, each gang, or no two lanes. */
export const WORKGROUP = 0;
export const GANG = 1;
export const LANE = 2;
export type Level = typeof WORKGROUP | typeof GANG | typeof LANE;

export interface Shape {
  readonly level: Level;
  /** Where lanes differ by constants, each one's distance from lane 0, which alone is computed. */
  readonly offsets?: readonly number[] | undefined;
  /** Unless `isVector`, lane 0 of a 32-bit integer is `low` modulo `2 ** known`. */
  readonly known: number;
  readonly low: number;
  /** No lane of a 32-bit integer, read as unsigned, is larger. */
  readonly max: number;
}

export const MAX_U32 = 2 ** 32 - 1;
export const MAX_I32 = 2 ** 31 - 1;
const MAX_OFFSET = 2 ** 20;

export function unknown(level: Level, max = MAX_U32): Shape {
  return { level, known: 0, low: 0, max };
}

export function isVector({ level, offsets }: Shape): boolean {
  return level === LANE && !offsets;
}

export function isWord(type: Type): boolean {
  return type === i32 || type === u32;
}

export function highest(a: Level, b: Level, c: Level = WORKGROUP): Level {
  return Math.max(a, b, c) as Level;
}

export function constantShape({ type, bits }: ScalarConstant): Shape {
  if (!isWord(type)) return unknown(WORKGROUP);
  return { level: WORKGROUP, known: 32, low: Number(bits), max: Number(bits) };
}

function trailingZeros(word: number): number {
  return (word | 0) === 0 ? 32 : 31 - Math.clz32(word & -word);
}

export function joinShapes(a: Shape, b: Shape): Shape {
  const level = highest(a.level, b.level);
  const max = Math.max(a.max, b.max);
  if (isVector(a) || isVector(b) || `${a.offsets}` !== `${b.offsets}`) return unknown(level, max);
  const known = Math.min(a.known, b.known, trailingZeros(a.low ^ b.low));
  return { level, offsets: a.offsets, known, low: a.low % 2 ** known, max };
}

/** The lanes' low `bits` bits, if these are known and all lanes agree on the bits above. */
export function lowBits(shape: Shape, width: number, bits = shape.known): number[] | undefined {
  if (isVector(shape)) return undefined;
  const lanes = lanesOf(shape, width).map((lane) => lane - shape.low + (shape.low % 2 ** bits));
  if (bits === 32) return lanes.map((lane) => lane >>> 0);
  return lanes.every((lane) => lane >= 0 && lane < 2 ** bits) ? lanes : undefined;
}

function lanesOf({ offsets, low }: Shape, width: number): number[] {
  return offsets?.map((offset) => low + offset) ?? Array(width).fill(low);
}

function allOnesUpTo(max: number): number {
  return 2 ** (32 - Math.clz32(max)) - 1;
}

function upperBound(op: OpName, signed: boolean, a: Shape, b: Shape): number {
  const constant = b.known === 32 && !b.offsets ? b.low : undefined;
  const natural = !signed || (a.max <= MAX_I32 && b.max <= MAX_I32);
  switch (op) {
    case "add":
      return a.max + b.max;
    case "mul":
      return a.max * b.max;
    case "shl":
      return a.max * 2 ** Math.min(b.max, 31);
    case "and":
      return Math.min(a.max, b.max);
    case "or":
    case "xor":
      return allOnesUpTo(a.max | b.max);
    case "min":
      return natural ? Math.min(a.max, b.max) : Math.max(a.max, b.max);
    case "max":
      return Math.max(a.max, b.max);
    case "shr":
      return natural ? a.max >>> (constant ?? 0) : MAX_U32;
    case "div":
      return natural ? Math.floor(a.max / (constant || 1)) : MAX_U32;
    case "rem":
      return natural ? Math.min(a.max, Math.max(b.max - 1, 0)) : MAX_U32;
    default:
      return MAX_U32;
  }
}

/** Numbers that differ as the result's lanes do, and how many low bits they share with those. */
type Pattern = [lanes: number[] | undefined, known: number];

/** The pattern of `a op c`. */
function byConstant(op: OpName, signed: boolean, a: Shape, c: number, width: number): Pattern {
  const zeros = trailingZeros(c);
  const natural = !signed || (a.max <= MAX_I32 && c <= MAX_I32);
  const map = (lane: (low: number) => number): number[] | undefined => lowBits(a, width)?.map(lane);
  const above = (shift: number): number => (a.known === 32 ? 32 : Math.max(0, a.known - shift));
  switch (op) {
    case "mul":
      return [lanesOf(a, width).map((lane) => Math.imul(lane, c)), a.known + zeros];
    case "shl":
      return byConstant("mul", signed, a, 2 ** (c % 32), width);
    case "shr":
      return [map((low) => (signed ? low >> c : low >>> c)), above(c % 32)];
    case "and":
      if (c < 2 ** a.known) return [lanesOf(a, width).map((lane) => lane & c), 32];
      return [map((low) => low & c), Math.max(a.known, zeros)];
    case "or":
      return [map((low) => low | c), a.known];
    case "xor":
      return [map((low) => low ^ c), a.known];
    case "div":
    case "rem": {
      if (!natural || c === 0) break;
      // Lanes inside one aligned run that divides the divisor have one quotient.
      const bits = Math.min(a.known, zeros);
      const lanes = lowBits(a, width, bits);
      if (lanes && op === "rem") return [lanes, c === 2 ** bits ? 32 : bits];
      if (lanes) return [lanes.map(() => 0), 0];
      if (c !== 2 ** zeros) break;
      if (op === "div") return byConstant("shr", false, a, zeros, width);
      return byConstant("and", false, a, c - 1, width);
    }
  }
  return [undefined, 0];
}

function patternOf(op: OpName, signed: boolean, a: Shape, b: Shape, width: number): Pattern {
  if (isVector(a) || isVector(b)) return [undefined, 0];
  const [left, right] = [lanesOf(a, width), lanesOf(b, width)];
  const disjoint = op === "or" && (fitsBelow(a, b) || fitsBelow(b, a));
  if (op === "add" || op === "sub" || disjoint) {
    const sign = op === "sub" ? -1 : 1;
    return [left.map((lane, at) => lane + sign * right[at]!), Math.min(a.known, b.known)];
  }
  if (b.known === 32 && !b.offsets) return byConstant(op, signed, a, b.low, width);
  const commutes = op === "mul" || op === "and" || op === "or" || op === "xor";
  if (commutes && a.known === 32 && !a.offsets) return byConstant(op, signed, b, a.low, width);
  if (op !== "mul" || a.offsets || b.offsets) return [undefined, 0];
  return [left.map(() => 0), zerosOf(a) + zerosOf(b)];
}

function zerosOf({ known, low }: Shape): number {
  return Math.min(known, trailingZeros(low));
}

function fitsBelow(small: Shape, aligned: Shape): boolean {
  return !aligned.offsets && small.max < 2 ** zerosOf(aligned);
}

/** The shape of the result of an op on two 32-bit integers. */
export function binaryShape(op: OpName, signed: boolean, a: Shape, b: Shape): Shape {
  const level = highest(a.level, b.level);
  const max = Math.min(upperBound(op, signed, a, b), MAX_U32);
  const [lanes, bits] = patternOf(op, signed, a, b, a.offsets?.length ?? b.offsets?.length ?? 1);
  const offsets = lanes?.map((lane) => (lane - lanes[0]!) | 0);
  if (!offsets || offsets.some((offset) => Math.abs(offset) > MAX_OFFSET)) {
    return unknown(level, max);
  }
  const known = Math.min(bits, 32);
  const low = (lanes![0]! >>> 0) % 2 ** known;
  if (offsets.some((offset) => offset !== 0)) return { level, offsets, known, low, max };
  return { level: level === LANE ? GANG : level, known, low, max };
}
