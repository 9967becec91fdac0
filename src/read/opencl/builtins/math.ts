/** The math, common and geometric functions. */
import type { Builder } from "../../../ir/builder.js";
import { constant } from "../../../ir/constants.js";
import type { Value } from "../../../ir/module.js";
import type { OpName } from "../../../ir/ops/table.js";
import { maxOf, minOf } from "../../../ir/scalar.js";
import { f16, f32, floatType, i32, laneType, vectorOf, withLanes } from "../../../ir/types.js";
import type { RValue } from "../../c/lower/operands.js";
import { numeric } from "../../c/lower/operands.js";
import { lanesIn } from "../../c/types.js";
import { signedFraction } from "../../common/formulas.js";
import {
  applyFormula,
  type BuiltIn,
  type Call,
  type Formula,
  lanewise,
  onScalars,
  type Table,
} from "./call.js";
import * as formulas from "./float-formulas.js";

const { abs, isInf, isNan } = formulas;

/** The formulas are written for float and double. */
function widened(formula: Formula): Formula {
  return (b, ...values): Value => {
    const [{ type }] = values;
    if (laneType(type) !== f16) return formula(b, ...values);
    const wide = withLanes(type, f32);
    const args = values.map((x) => (x?.type === type ? b.convert(x, wide) : x));
    const result = formula(b, ...(args as typeof values));
    return result.type === wide ? b.convert(result, type) : result;
  };
}

function math(arity: number, formula: Formula | OpName): BuiltIn {
  return lanewise("float", arity, typeof formula === "string" ? formula : widened(formula));
}

/** A function of a float and an int. */
function withInteger(formula: Formula): BuiltIn {
  return (call: Call): RValue => {
    call.takes(2);
    const [x] = call.alike("float", 1) as [Value];
    return numeric(applyFormula(call.b, widened(formula), [x, call.shapedLike(1, x, i32)]));
  };
}

/** A function that stores a second result through its last argument. */
function withSecond(arity: number, first: Formula, second: Formula): BuiltIn {
  return (call: Call): RValue => {
    call.takes(arity + 1);
    const values = call.alike("float", arity);
    const { type, value: pointer } = call.pointer(arity, true);
    const stored = numeric(applyFormula(call.b, second, values));
    if (stored.type !== type.pointee) throw call.mismatch();
    call.b.store(pointer, stored.value);
    return numeric(applyFormula(call.b, first, values));
  };
}

function op(name: OpName): Formula {
  return (b, x): Value => b.op(name, [x]);
}

/** It stays below 1 in the argument's own type, so a half is not widened first. */
function fract(b: Builder, x: Value): Value {
  const largest = formulas.nextAfter(b, constant(x.type, 1), constant(x.type, 0));
  return b.select(isNan(b, x), x, b.select(isInf(b, x), 0, b.min(b.op("fract", [x]), largest)));
}

function ilogb(b: Builder, x: Value): Value {
  const exponent = b.sub(formulas.frexp(b, x)[1], 1);
  return b.select(formulas.isSpecial(b, x), maxOf(i32), b.select(b.eq(x, 0), minOf(i32), exponent));
}

function logb(b: Builder, x: Value): Value {
  const finite = b.select(b.eq(x, 0), Number.NEGATIVE_INFINITY, b.convert(ilogb(b, x), x.type));
  return b.select(formulas.isSpecial(b, x), abs(b, x), finite);
}

function byMagnitude(compare: "gt" | "lt", tie: "max" | "min"): BuiltIn {
  return math(2, (b, x, y) => {
    const wins = (one: Value, other: Value): Value => b.binary(compare, abs(b, one), abs(b, other));
    return b.select(wins(x, y), x, b.select(wins(y, x), y, b.op(tie, [x, y])));
  });
}

function gammaSign(b: Builder, x: Value): Value {
  const isNegative = b.and(b.lt(x, 0), b.lt(formulas.sinpi(b, x), 0));
  return b.select(isNegative, -1, constant(withLanes(x.type, i32), 1));
}

function geometric(arity: number, formula: Formula | OpName): BuiltIn {
  return (call: Call): RValue => {
    call.takes(arity);
    if (call.args.some(({ type }) => lanesIn(type) > 4)) throw call.mismatch();
    return lanewise("float", arity, formula)(call);
  };
}

function cross(b: Builder, x: Value, y: Value): Value {
  if (x.type.kind !== "vector" || x.type.length !== 4) return b.op("cross", [x, y]);
  const lane = x.type.element;
  const three = [x, y].map((vector) => b.construct(vectorOf(lane, 3), b.parts(vector).slice(0, 3)));
  return b.construct(x.type, [...b.parts(b.op("cross", three)), constant(lane, 0)]);
}

const SAME_NAME =
  "acos acosh asin asinh atan atanh ceil cos cosh degrees exp exp2 floor log log2 radians rsqrt sin sinh sqrt tan tanh trunc";

const overPi = (name: OpName): BuiltIn => math(1, (b, x) => b.div(b.op(name, [x]), Math.PI));

const remainder = onScalars((b, x, y) => formulas.remquo(b, x, y)[0]);
const quotientBits = onScalars((b, x, y) => formulas.remquo(b, x, y)[1]);
const frexpFraction = widened((b, x) => formulas.frexp(b, x)[0]);
const frexpExponent = widened((b, x) => formulas.frexp(b, x)[1]);

const PRECISE: Table = {
  ...Object.fromEntries(SAME_NAME.split(" ").map((name) => [name, math(1, name as OpName)])),
  atan2: math(2, "atan2"),
  acospi: overPi("acos"),
  asinpi: overPi("asin"),
  atanpi: overPi("atan"),
  atan2pi: math(2, (b, y, x) => b.div(b.op("atan2", [y, x]), Math.PI)),
  sinpi: math(1, formulas.sinpi),
  cospi: math(1, formulas.cospi),
  tanpi: math(1, (b, x) => b.div(formulas.sinpi(b, x), formulas.cospi(b, x))),
  sincos: withSecond(1, op("sin"), op("cos")),

  exp10: math(1, (b, x) => b.op("pow", [constant(x.type, 10), x])),
  expm1: math(1, formulas.expm1),
  log10: math(1, (b, x) => b.mul(b.op("log2", [x]), Math.log10(2))),
  log1p: math(1, formulas.log1p),
  pow: math(2, formulas.pow),
  powr: math(2, (b, x, y) => b.select(b.lt(x, 0), Number.NaN, formulas.pow(b, x, y))),
  pown: withInteger((b, x, n) => formulas.pow(b, x, b.convert(n, x.type))),
  rootn: withInteger((b, x, n) => formulas.root(b, x, b.convert(n, x.type))),
  cbrt: math(1, formulas.cbrt),
  hypot: math(2, formulas.hypot),
  erf: math(1, formulas.erf),
  erfc: math(1, formulas.erfc),
  lgamma: math(1, formulas.lgamma),
  lgamma_r: withSecond(1, widened(formulas.lgamma), gammaSign),
  tgamma: math(1, formulas.tgamma),

  fabs: math(1, "abs"),
  copysign: math(2, "copySign"),
  fmin: math(2, "min"),
  fmax: math(2, "max"),
  minmag: byMagnitude("lt", "min"),
  maxmag: byMagnitude("gt", "max"),
  fdim: math(2, (b, x, y) => b.select(b.le(x, y), 0, b.sub(x, y))),
  fma: math(3, "fma"),
  mad: math(3, (b, x, y, z) => b.add(b.mul(x, y), z)),
  rint: math(1, "round"),
  round: math(1, formulas.roundAway),
  fract: withSecond(1, fract, op("floor")),
  modf: withSecond(1, (b, x) => signedFraction(b, x), op("trunc")),
  fmod: math(2, onScalars(formulas.fmod)),
  remainder: math(2, remainder),
  remquo: withSecond(2, remainder, quotientBits),
  ldexp: withInteger(formulas.scaleByPowerOfTwo),
  frexp: withSecond(1, frexpFraction, frexpExponent),
  ilogb: math(1, ilogb),
  logb: math(1, logb),
  nextafter: lanewise("float", 2, formulas.nextAfter),
  nan: lanewise("int", 1, (_, { type }) =>
    constant(withLanes(type, floatType(laneType(type).bits)), Number.NaN),
  ),

  mix: math(3, (b, x, y, t) => b.add(x, b.mul(b.sub(y, x), t))),
  step: math(2, "step"),
  smoothstep: math(3, "smoothstep"),
  sign: math(1, (b, x) => b.select(b.eq(x, 0), x, b.op("sign", [x]))),
};

const GEOMETRIC: Table = {
  length: geometric(1, "length"),
  distance: geometric(2, "distance"),
  normalize: geometric(1, (b, x) => b.select(b.op("all", [b.eq(x, 0)]), x, b.op("normalize", [x]))),
};

const ROUGH_NAMES = "cos exp exp2 exp10 log log2 log10 powr rsqrt sin sqrt tan";

/** These may be less exact, and here are not. */
const ROUGH: Table = {
  ...Object.fromEntries(ROUGH_NAMES.split(" ").map((name) => [name, PRECISE[name]!])),
  divide: math(2, "div"),
  recip: math(1, (b, x) => b.div(1, x)),
};

function prefixed(prefix: string, table: Table): Table {
  return Object.fromEntries(Object.entries(table).map(([name, entry]) => [prefix + name, entry]));
}

export const MATH: Table = {
  ...PRECISE,
  ...prefixed("native_", ROUGH),
  ...prefixed("half_", ROUGH),
  ...GEOMETRIC,
  ...prefixed("fast_", GEOMETRIC),
  dot: geometric(2, "dot"),
  cross: geometric(2, cross),
};
