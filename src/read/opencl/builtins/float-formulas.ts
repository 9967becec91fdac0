/** The functions of C's math library that the IR lacks, made of those that it has. */
import type { Builder } from "../../../ir/builder.js";
import { constant } from "../../../ir/constants.js";
import { exponentBias } from "../../../ir/float-format.js";
import type { Value } from "../../../ir/module.js";
import { i32, laneType, withSign } from "../../../ir/types.js";

const INFINITY = Number.POSITIVE_INFINITY;

export const abs = (b: Builder, x: Value): Value => b.op("abs", [x]);
export const isNan = (b: Builder, x: Value): Value => b.op("isNan", [x]);
export const isInf = (b: Builder, x: Value): Value => b.op("isInf", [x]);
export const isSpecial = (b: Builder, x: Value): Value => b.or(isNan(b, x), isInf(b, x));
export const hasSignBit = (b: Builder, x: Value): Value =>
  b.lt(b.bitcast(x, withSign(x.type, true)), 0);
export const eitherIsNan = (b: Builder, x: Value, y: Value): Value =>
  b.or(isNan(b, x), isNan(b, y));
const withSignOf = (b: Builder, x: Value, sign: Value): Value => b.op("copySign", [x, sign]);

/** Picks by the precision of `x`. */
function forPrecision(x: Value, single: number, double: number): number {
  return laneType(x.type).bits === 64 ? double : single;
}

export function smallestNormal(x: Value): number {
  return 2 ** (1 - exponentBias(laneType(x.type)));
}

/** The sum of `coefficient(k) * x ** k` for k below `terms`. */
function polynomial(
  b: Builder,
  x: Value,
  terms: number,
  coefficient: (k: number) => number,
): Value {
  let sum: Value = constant(x.type, coefficient(terms - 1));
  for (let k = terms - 2; k >= 0; k--) sum = b.add(b.mul(sum, x), coefficient(k));
  return sum;
}

/** `n * (n - step) * ...` while the factors are positive. */
function factorial(n: number, step = 1): number {
  return n <= 1 ? 1 : n * factorial(n - step, step);
}

export function roundAway(b: Builder, x: Value): Value {
  const whole = b.op("trunc", [x]);
  const away = b.add(whole, withSignOf(b, constant(x.type, 1), x));
  return b.select(b.ge(abs(b, b.sub(x, whole)), 0.5), away, whole);
}

function isOdd(b: Builder, x: Value): Value {
  return b.eq(b.op("fract", [b.mul(x, 0.5)]), 0.5);
}

/** The IR's `pow` is only sure of a positive base. */
export function pow(b: Builder, x: Value, y: Value): Value {
  const base = abs(b, x);
  const isExtreme = b.or(b.or(b.eq(x, 0), isInf(b, x)), isInf(b, y));
  const extreme = b.select(b.eq(b.gt(base, 1), b.gt(y, 0)), constant(x.type, INFINITY), 0);
  const power = b.select(isExtreme, extreme, b.op("pow", [base, y]));
  const magnitude = b.select(b.eq(base, 1), 1, power);
  const signed = b.select(isOdd(b, y), withSignOf(b, magnitude, x), magnitude);
  const isComplex = b.and(b.and(b.lt(x, 0), b.not(isExtreme)), b.ne(b.op("trunc", [y]), y));
  const result = b.select(b.or(isComplex, eitherIsNan(b, x, y)), Number.NaN, signed);
  return b.select(b.or(b.eq(y, 0), b.eq(x, 1)), 1, result);
}

export function root(b: Builder, x: Value, n: Value): Value {
  const magnitude = pow(b, abs(b, x), b.div(1, n));
  const even = b.select(b.or(b.lt(x, 0), b.eq(n, 0)), Number.NaN, magnitude);
  return b.select(isOdd(b, n), withSignOf(b, magnitude, x), even);
}

export function cbrt(b: Builder, x: Value): Value {
  const guess = withSignOf(b, b.op("pow", [abs(b, x), constant(x.type, 1 / 3)]), x);
  const refined = b.sub(guess, b.div(b.sub(guess, b.div(x, b.mul(guess, guess))), 3));
  return b.select(b.or(b.eq(x, 0), isSpecial(b, x)), x, refined);
}

export function hypot(b: Builder, x: Value, y: Value): Value {
  const [large, small] = [b.max(abs(b, x), abs(b, y)), b.min(abs(b, x), abs(b, y))];
  const ratio = b.div(small, large);
  const scale = b.op("sqrt", [b.add(b.mul(ratio, ratio), 1)]);
  const length = b.select(b.eq(large, 0), 0, b.mul(large, scale));
  const finite = b.select(eitherIsNan(b, x, y), Number.NaN, length);
  return b.select(b.or(isInf(b, x), isInf(b, y)), INFINITY, finite);
}

export function expm1(b: Builder, x: Value): Value {
  const sum = polynomial(b, x, forPrecision(x, 9, 16), (k) => 1 / factorial(k + 1));
  const series = b.mul(x, sum);
  return b.select(b.lt(abs(b, x), 0.5), series, b.sub(b.op("exp", [x]), 1));
}

export function log1p(b: Builder, x: Value): Value {
  const s = b.div(x, b.add(x, 2));
  const sum = polynomial(b, b.mul(s, s), forPrecision(x, 8, 17), (k) => 2 / (2 * k + 1));
  const series = b.mul(s, sum);
  return b.select(b.lt(abs(b, x), 0.5), series, b.op("log", [b.add(x, 1)]));
}

/** Below this a series gives erf, and above it a continued fraction gives erfc. */
const ERF_SPLIT = 1.25;

function errorFunctions(b: Builder, x: Value): { isSmall: Value; erf: Value; tail: Value } {
  const [size, square] = [abs(b, x), b.mul(x, x)];
  const bell = b.mul(b.op("exp", [b.neg(square)]), 1 / Math.sqrt(Math.PI));
  const coefficient = (k: number): number => 2 ** (k + 1) / factorial(2 * k + 1, 2);
  const series = polynomial(b, square, forPrecision(x, 13, 23), coefficient);
  let fraction = size;
  for (let k = forPrecision(x, 32, 140); k >= 1; k--) {
    fraction = b.add(size, b.div(k / 2, fraction));
  }
  return {
    isSmall: b.lt(size, ERF_SPLIT),
    erf: b.mul(b.mul(x, bell), series),
    tail: b.div(bell, fraction),
  };
}

export function erf(b: Builder, x: Value): Value {
  const parts = errorFunctions(b, x);
  return b.select(parts.isSmall, parts.erf, withSignOf(b, b.sub(1, parts.tail), x));
}

export function erfc(b: Builder, x: Value): Value {
  const { isSmall, erf: near, tail } = errorFunctions(b, x);
  return b.select(isSmall, b.sub(1, near), b.select(b.lt(x, 0), b.sub(2, tail), tail));
}

/** Whole turns are taken off exactly, before pi comes in. */
export function sinpi(b: Builder, x: Value): Value {
  const nearest = b.op("round", [x]);
  const sine = b.op("sin", [b.mul(b.sub(x, nearest), Math.PI)]);
  return b.select(isOdd(b, nearest), b.sub(0, sine), sine);
}

export function cospi(b: Builder, x: Value): Value {
  const nearest = b.op("round", [x]);
  const cosine = b.op("sin", [b.mul(b.sub(0.5, abs(b, b.sub(x, nearest))), Math.PI)]);
  return b.select(isOdd(b, nearest), b.sub(0, cosine), cosine);
}

/** Stirling's series, and how far up an argument is moved for it. */
const STIRLING = [1 / 12, -1 / 360, 1 / 1260, -1 / 1680, 1 / 1188, -691 / 360360, 1 / 156];
const STIRLING_FROM = 10;

/** For a positive `x`, gamma is `exp(log) / divisor`. */
function gammaParts(b: Builder, x: Value): { log: Value; divisor: Value } {
  let [z, divisor]: [Value, Value] = [x, constant(x.type, 1)];
  const least = forPrecision(x, STIRLING_FROM / 2, STIRLING_FROM);
  for (let step = 0; step < least; step++) {
    const isLow = b.lt(z, least);
    [z, divisor] = [b.select(isLow, b.add(z, 1), z), b.select(isLow, b.mul(divisor, z), divisor)];
  }
  const sum = polynomial(b, b.div(1, b.mul(z, z)), STIRLING.length, (k) => STIRLING[k]!);
  const series = b.div(sum, z);
  const leading = b.mul(b.sub(z, 0.5), b.sub(b.op("log", [z]), 1));
  return { log: b.add(b.add(leading, Math.log(2 * Math.PI) / 2 - 0.5), series), divisor };
}

/** `gamma(x) * gamma(-x)`. */
function reflection(b: Builder, x: Value): Value {
  return b.div(-Math.PI, b.mul(x, sinpi(b, x)));
}

export function lgamma(b: Builder, x: Value): Value {
  const { log, divisor } = gammaParts(b, abs(b, x));
  const positive = b.select(b.or(b.eq(x, 1), b.eq(x, 2)), 0, b.sub(log, b.op("log", [divisor])));
  const negative = b.sub(b.op("log", [abs(b, reflection(b, x))]), positive);
  return b.select(isInf(b, x), INFINITY, b.select(b.lt(x, 0), negative, positive));
}

export function tgamma(b: Builder, x: Value): Value {
  const { log, divisor } = gammaParts(b, abs(b, x));
  const positive = b.div(b.op("exp", [log]), divisor);
  const isPole = b.eq(b.op("trunc", [x]), x);
  const negative = b.select(isPole, Number.NaN, b.div(reflection(b, x), positive));
  return b.select(b.lt(x, 0), negative, withSignOf(b, positive, x));
}

export function nextAfter(b: Builder, x: Value, toward: Value): Value {
  const bits = b.asUnsigned(x);
  const stepped = b.select(b.eq(b.lt(x, toward), b.gt(x, 0)), b.add(bits, 1), b.sub(bits, 1));
  const least = b.or(b.asUnsigned(withSignOf(b, constant(x.type, 0), toward)), 1);
  const next = b.bitcast(b.select(b.eq(x, 0), least, stepped), x.type);
  return b.select(eitherIsNan(b, x, toward), Number.NaN, b.select(b.eq(x, toward), toward, next));
}

/** In three steps, since the IR's `ldexp` needs each power of two to be in range. */
export function scaleByPowerOfTwo(b: Builder, x: Value, n: Value): Value {
  const most = forPrecision(x, 126, 1022);
  const clamped = (value: Value): Value => b.min(b.max(value, -most), most);
  const last = clamped(n);
  const middle = clamped(b.sub(n, last));
  const first = clamped(b.sub(b.sub(n, last), middle));
  return [first, middle, last].reduce((scaled, step) => b.op("ldexp", [scaled, step]), x);
}

/** The IR's halves of `frexp` are only sure of normal numbers. */
export function frexp(b: Builder, x: Value): [fraction: Value, exponent: Value] {
  const isTiny = b.lt(abs(b, x), smallestNormal(x));
  const normal = b.select(isTiny, b.mul(x, 2 ** 64), x);
  const exponent = b.op("frexpExponent", [normal]);
  const stays = b.or(b.eq(x, 0), isSpecial(b, x));
  return [
    b.select(stays, x, b.op("frexpFraction", [normal])),
    b.select(stays, 0, b.select(isTiny, b.sub(exponent, 64), exponent)),
  ];
}

/** Long division of the magnitudes of two scalars: the exact rest, and the quotient's low bits. */
function divide(
  b: Builder,
  x: Value,
  y: Value,
): { rest: Value; quotient: Value; isDefined: Value } {
  const isDefined = b.not(b.or(b.or(isSpecial(b, x), isNan(b, y)), b.eq(y, 0)));
  const dividend = b.select(isDefined, abs(b, x), 1);
  const divisor = b.select(isDefined, abs(b, y), 1);
  const zero = constant(i32, 0);
  const [top, doublings] = b.loop([divisor, zero], [x.type, i32], ([step, count], loop) => {
    const doubled = b.add(step!, step!);
    const leave = (): void => b.exit(loop, [step!, count!]);
    b.if(b.le(doubled, dividend), [], () => {}, leave);
    return [doubled, b.add(count!, 1)];
  });
  const [rest, quotient] = b.loop(
    [dividend, zero, top!, doublings!],
    [x.type, i32],
    ([left, bits, step, count], loop) => {
      const fits = b.ge(left!, step!);
      const next = [
        b.select(fits, b.sub(left!, step!), left!),
        b.or(b.shl(bits!, 1), b.convert(fits, i32)),
      ];
      b.if(b.eq(count!, 0), [], () => b.exit(loop, next));
      return [...next, b.mul(step!, 0.5), b.sub(count!, 1)];
    },
  );
  return { rest: rest!, quotient: quotient!, isDefined };
}

export function fmod(b: Builder, x: Value, y: Value): Value {
  const { rest, isDefined } = divide(b, x, y);
  return b.select(isDefined, withSignOf(b, rest, x), Number.NaN);
}

export function remquo(b: Builder, x: Value, y: Value): [remainder: Value, quotient: Value] {
  const { rest, quotient, isDefined } = divide(b, x, y);
  const [twice, size] = [b.add(rest, rest), abs(b, y)];
  const roundsUp = b.or(b.gt(twice, size), b.and(b.eq(twice, size), b.ne(b.and(quotient, 1), 0)));
  const nearest = b.select(roundsUp, b.sub(rest, size), rest);
  const bits = b.and(b.add(quotient, b.convert(roundsUp, i32)), 127);
  return [
    b.select(isDefined, b.select(hasSignBit(b, x), b.neg(nearest), nearest), Number.NaN),
    b.select(isDefined, b.select(b.eq(hasSignBit(b, x), hasSignBit(b, y)), bits, b.neg(bits)), 0),
  ];
}
