/**
 * Functions of scalar floats, built from arithmetic so that they run in vectors. The common ones of
 * f32 and f16 become series that are good to a few units in the last place.
 */
import type { Builder } from "../../ir/builder.js";
import type { Module, Value } from "../../ir/module.js";
import type { OpName } from "../../ir/ops/table.js";
import { rewriteModule } from "../../ir/rewrite.js";
import { f32, f64, i32, i64, type Type } from "../../ir/types.js";
import type { Pass } from "../pass.js";

type Recipe = (b: Builder, x: Value, y: Value) => Value;

/** `coefficients` start with the constant term. */
function polynomial(b: Builder, x: Value, coefficients: readonly number[]): Value {
  const [constant, ...rest] = coefficients;
  if (rest.length === 0) return b.constant(x.type, constant!);
  return b.add(b.mul(polynomial(b, x, rest), x), constant!);
}

/** `exponent` is an i32 for which the result is a normal number. */
function powerOfTwo(b: Builder, exponent: Value, type: Type): Value {
  if (type === f32) return b.bitcast(b.shl(b.add(exponent, 127), 23), f32);
  return b.bitcast(b.shl(b.convert(b.add(exponent, 1023), i64), 52), f64);
}

/** The nearest whole number to a small f32, as a float and as an integer. */
function nearest(b: Builder, x: Value): [float: Value, integer: Value] {
  const pushed = b.binary("add", x, 1.5 * 2 ** 23, { precise: true });
  const whole = b.binary("sub", pushed, 1.5 * 2 ** 23, { precise: true });
  return [whole, b.sub(b.bitcast(pushed, i32), 0x4b40_0000)];
}

/** Unlike `clamp`, it keeps a NaN. */
function limited(b: Builder, x: Value, bound: number): Value {
  return b.select(b.gt(x, bound), bound, b.select(b.lt(x, -bound), -bound, x));
}

/** `e ** small * 2 ** n`, scaled in two steps so that the ends of the range come out right. */
function scaledExp(b: Builder, small: Value, n: Value): Value {
  const series = polynomial(b, small, [1, 1, 1 / 2, 1 / 6, 1 / 24, 1 / 120, 1 / 720, 1 / 5040]);
  const half = b.shr(n, 1);
  return b.mul(b.mul(series, powerOfTwo(b, half, f32)), powerOfTwo(b, b.sub(n, half), f32));
}

/** So few bits that a product with an exponent is exact. */
const LN2_HIGH = 355 / 512;

function exp(b: Builder, given: Value): Value {
  const x = limited(b, given, 110);
  const [whole, n] = nearest(b, b.mul(x, Math.LOG2E));
  const rest = b.sub(b.sub(x, b.mul(whole, LN2_HIGH)), b.mul(whole, Math.LN2 - LN2_HIGH));
  return scaledExp(b, rest, n);
}

function exp2(b: Builder, given: Value): Value {
  const x = limited(b, given, 160);
  const [whole, n] = nearest(b, x);
  return scaledExp(b, b.mul(b.sub(x, whole), Math.LN2), n);
}

const SQRT_HALF_BITS = 0x3f35_04f3;

/** `join` gets the binary exponent, and the natural logarithm of what remains. */
function logarithm(b: Builder, x: Value, join: (exponent: Value, rest: Value) => Value): Value {
  const subnormal = b.lt(x, 2 ** -126);
  const bits = b.sub(b.bitcast(b.select(subnormal, b.mul(x, 2 ** 24), x), i32), SQRT_HALF_BITS);
  const exponent = b.sub(b.shr(bits, 23), b.select(subnormal, b.constant(i32, 24), 0));
  const nearOne = b.bitcast(b.add(b.and(bits, 2 ** 23 - 1), SQRT_HALF_BITS), f32);
  const ratio = b.div(b.sub(nearOne, 1), b.add(nearOne, 1));
  const rest = b.mul(ratio, polynomial(b, b.mul(ratio, ratio), [2, 2 / 3, 2 / 5, 2 / 7, 2 / 9]));
  const special = b.select(b.eq(x, 0), -Infinity, b.select(b.lt(x, 0), Number.NaN, x));
  return b.select(isPositive(b, x), join(b.convert(exponent, f32), rest), special);
}

function isPositive(b: Builder, x: Value): Value {
  return b.and(b.gt(x, 0), b.lt(x, Infinity));
}

function log(b: Builder, x: Value): Value {
  return logarithm(b, x, (exponent, rest) => b.add(b.mul(exponent, Math.LN2), rest));
}

function log2(b: Builder, x: Value): Value {
  return logarithm(b, x, (exponent, rest) => b.add(exponent, b.mul(rest, Math.LOG2E)));
}

/** Gives `quick` where it is `valid`, and asks the host, in doubles, only if some lane needs it. */
function orFromHost(b: Builder, valid: Value, quick: Value, op: OpName, args: Value[]): Value {
  const slow = (): Value[] => {
    const doubles = args.map((arg) => b.convert(arg, f64));
    return [b.convert(b.op(op, doubles), f32)];
  };
  return b.if(valid, [f32], () => [quick], slow)[0]!;
}

/** Pi / 2 in pieces, all but the last so short that their products with up to 2 ** 13 are exact. */
const QUARTER_TURN = [201 / 2 ** 7, 2029 / 2 ** 22, 1297 / 2 ** 34];

function circular(b: Builder, op: "sin" | "cos" | "tan", x: Value): Value {
  const [whole, quadrant] = nearest(b, b.mul(x, 2 / Math.PI));
  const last = QUARTER_TURN.reduce((rest, piece) => rest - piece, Math.PI / 2);
  const angle = [...QUARTER_TURN, last].reduce(
    (rest, piece) => b.sub(rest, b.mul(whole, piece)),
    x,
  );
  const square = b.mul(angle, angle);
  const sine = b.mul(angle, polynomial(b, square, [1, -1 / 6, 1 / 120, -1 / 5040, 1 / 362_880]));
  const cosine = polynomial(b, square, [1, -1 / 2, 1 / 24, -1 / 720, 1 / 40_320, -1 / 3_628_800]);
  const turned = (by: number): Value => {
    const turns = b.add(quadrant, by);
    const magnitude = b.bitcast(b.select(b.eq(b.and(turns, 1), 0), sine, cosine), i32);
    return b.bitcast(b.xor(magnitude, b.shl(b.and(turns, 2), 30)), f32);
  };
  const quick = op === "tan" ? b.div(turned(0), turned(1)) : turned(op === "cos" ? 1 : 0);
  const zero = op === "cos" ? quick : b.select(b.eq(x, 0), x, quick);
  return orFromHost(b, b.lt(b.op("abs", [x]), 8192), zero, op, [x]);
}

function tanh(b: Builder, x: Value): Value {
  const series = [1, -1 / 3, 2 / 15, -17 / 315, 62 / 2835, -1382 / 155_925, 21_844 / 6_081_075];
  const size = b.op("abs", [x]);
  const far = b.sub(1, b.div(2, b.add(exp(b, b.add(size, size)), 1)));
  const near = b.mul(x, polynomial(b, b.mul(x, x), series));
  return b.select(b.lt(size, 0.5), near, b.select(b.lt(x, 0), b.neg(far), far));
}

function pow(b: Builder, x: Value, y: Value): Value {
  const valid = b.and(isPositive(b, x), b.lt(b.op("abs", [y]), Infinity));
  return orFromHost(b, valid, exp2(b, b.mul(y, log2(b, x))), "pow", [x, y]);
}

function atan2(b: Builder, y: Value, x: Value): Value {
  const [across, up] = [b.op("abs", [x]), b.op("abs", [y])];
  const steep = b.gt(up, across);
  const [small, large] = [b.select(steep, across, up), b.select(steep, up, across)];
  // Past half of an eighth of a turn, the series is for the distance from the diagonal.
  const past = b.gt(small, b.mul(large, Math.SQRT2 - 1));
  const slope = b.div(
    b.select(past, b.sub(small, large), small),
    b.select(past, b.add(small, large), large),
  );
  const series = Array.from({ length: 9 }, (_, term) => (-1) ** term / (2 * term + 1));
  const near = b.mul(slope, polynomial(b, b.mul(slope, slope), series));
  const eighth = b.add(near, b.select(past, b.constant(f32, Math.PI / 4), 0));
  const quarter = b.select(steep, b.sub(Math.PI / 2, eighth), eighth);
  const half = b.select(b.lt(x, 0), b.sub(Math.PI, quarter), quarter);
  const signed = b.bitcast(b.or(b.bitcast(half, i32), b.and(b.bitcast(y, i32), 2 ** 31)), f32);
  const ordinary = b.and(b.gt(large, 2 ** -100), b.lt(large, 2 ** 126));
  return orFromHost(b, ordinary, signed, "atan2", [y, x]);
}

/** The other side of a right triangle whose longest is 1. */
function otherSide(b: Builder, x: Value): Value {
  return b.op("sqrt", [b.mul(b.sub(1, x), b.add(1, x))]);
}

const IN_SINGLES: Partial<Record<OpName, Recipe>> = {
  exp,
  exp2,
  log,
  log2,
  pow,
  tanh,
  atan2,
  atan: (b, x): Value => atan2(b, x, b.constant(f32, 1)),
  asin: (b, x): Value => atan2(b, x, otherSide(b, x)),
  acos: (b, x): Value => atan2(b, otherSide(b, x), x),
  sin: (b, x): Value => circular(b, "sin", x),
  cos: (b, x): Value => circular(b, "cos", x),
  tan: (b, x): Value => circular(b, "tan", x),
};

/** Steps down stop 53 bits short of the subnormals, so that only the last product rounds. */
function ldexp(b: Builder, x: Value, n: Value): Value {
  let [scaled, rest] = [x, n];
  for (let round = 0; round < 2; round++) {
    const step = b.select(
      b.gt(rest, 1023),
      1023,
      b.select(b.lt(rest, -1022), b.constant(i32, -969), 0),
    );
    scaled = b.mul(scaled, powerOfTwo(b, step, f64));
    rest = b.sub(rest, step);
  }
  return b.mul(scaled, powerOfTwo(b, b.max(b.min(rest, 1023), -1022), f64));
}

function frexpExponent(b: Builder, x: Value): Value {
  const magnitude = b.op("abs", [x]);
  const subnormal = b.lt(magnitude, 2 ** -1022);
  const bits = b.bitcast(b.select(subnormal, b.mul(magnitude, 2 ** 64), magnitude), i64);
  const bias = b.select(subnormal, b.constant(i32, 1022 + 64), 1022);
  return b.select(isPositive(b, magnitude), b.sub(b.convert(b.shr(bits, 52), i32), bias), 0);
}

const IN_DOUBLES: Partial<Record<OpName, Recipe>> = {
  ldexp,
  frexpExponent,
  frexpFraction: (b, x): Value => ldexp(b, x, b.neg(frexpExponent(b, x))),
  exp2: (b, x): Value => b.binary("pow", 2, x),
};

export const expandMath: Pass = {
  name: "expand-math",
  run(module: Module): void {
    rewriteModule(module, ({ op, args, result }, b) => {
      const from = args[0]?.type;
      const single = from === f64 ? undefined : IN_SINGLES[op];
      const recipe = single ?? IN_DOUBLES[op];
      if (!recipe) return undefined;
      const [x, y] = args.map((arg) =>
        arg.type === from ? b.convert(arg, single ? f32 : f64) : arg,
      );
      return b.convert(recipe(b, x!, y!), result.type);
    });
  },
};

export function isMathFunction(op: OpName): boolean {
  return op in IN_SINGLES || op in IN_DOUBLES;
}
