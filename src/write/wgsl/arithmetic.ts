/** The spellings of ops on numbers that are more than a name. */
import { maxOf } from "../../ir/scalar.js";
import {
  bool,
  f32,
  isBool,
  isFloat,
  isInt,
  laneType,
  type Type,
  u32,
  withLanes,
} from "../../ir/types.js";
import {
  atom,
  type Comparison,
  call,
  compare,
  type Expression,
  infix,
  not,
  prefix,
} from "../text/expression.js";
import type { Context, WgslSpelling } from "./context.js";

export function comparison(symbol: Comparison): WgslSpelling {
  return ([left, right], { args }) => {
    if (!isFloat(args[0]!.type)) return compare(left, symbol, right, true);
    // Some implementations make `!=` false for a NaN, so it is never written for floats.
    return symbol === "!=" ? not(infix(left, "==", right)) : infix(left, symbol, right);
  };
}

export function bitwise(symbol: "&" | "|", logical: "&&" | "||"): WgslSpelling {
  return ([left, right], { result }) => infix(left, result.type === bool ? logical : symbol, right);
}

export const xor: WgslSpelling = ([left, right], { result }) => {
  return isBool(result.type) ? compare(left, "!=", right, true) : infix(left, "^", right);
};

export const invert: WgslSpelling = ([value], { result }) => {
  return isBool(result.type) ? not(value) : prefix("~", value);
};

export const negate: WgslSpelling = ([value], { result }) => {
  return laneType(result.type).signed ? prefix("-", value) : infix(atom("0u"), "-", value);
};

function splat(context: Context, type: Type, literal: string): string {
  return type.kind === "vector" ? `${context.types.name(type)}(${literal})` : literal;
}

/** It compares bits, since WGSL lets a compiler assume that no float is a NaN. */
function nanTest(context: Context, type: Type): string {
  const { types } = context;
  return context.helper(`is_nan_${types.name(type)}`, () => {
    const [wide, words] = [withLanes(type, f32), withLanes(type, u32)];
    const bits = `bitcast<${types.name(words)}>(${type === wide ? "x" : `${types.name(wide)}(x)`})`;
    const [magnitude, infinity] = ["0x7fffffffu", "0x7f800000u"].map((literal) => {
      return splat(context, words, literal);
    });
    return [
      `(x: ${types.name(type)}) -> ${types.name(withLanes(type, bool))}`,
      `return (${bits} & ${magnitude}) > ${infinity};`,
    ];
  });
}

export const isNan: WgslSpelling = ([value], { args }, context) => {
  return call(nanTest(context, args[0]!.type), value);
};

/** The IR's `min` and `max` pass over a NaN, which WGSL's need not. */
export function extremum(name: "min" | "max"): WgslSpelling {
  return (operands, { result: { type }, attributes }, context) => {
    if (attributes.unchecked || !isFloat(type)) return call(name, ...operands);
    const spelled = context.types.name(type);
    const helper = context.helper(`${name}_${spelled}`, () => {
      const test = nanTest(context, type);
      return [
        `(a: ${spelled}, b: ${spelled}) -> ${spelled}`,
        `return select(select(${name}(a, b), a, ${test}(b)), b, ${test}(a));`,
      ];
    });
    return call(helper, ...operands);
  };
}

/** WGSL stops at the largest integer that the float type holds, and leaves a NaN open. */
function saturate(context: Context, value: Expression, from: Type, to: Type): Expression {
  const { types } = context;
  const [wide, name] = [withLanes(from, f32), types.name(to)];
  const helper = context.helper(`to_${name}`, () => {
    const largest = maxOf(laneType(to));
    const top = splat(context, to, `${largest}${types.suffix(laneType(to))}`);
    const capped = `select(${name}(x), ${top}, x >= ${splat(context, wide, `${largest + 1n}.0f`)})`;
    return [
      `(x: ${types.name(wide)}) -> ${name}`,
      `return select(${capped}, ${name}(), ${nanTest(context, wide)}(x));`,
    ];
  });
  return call(helper, from === wide ? value : call(types.name(wide), value));
}

export const convert: WgslSpelling = ([value], { args, result, attributes }, context) => {
  const [from, to] = [args[0]!.type, result.type];
  if (from === to) return value;
  if (isFloat(from) && isBool(to)) return not(infix(value, "==", call(context.types.name(from))));
  const saturates = isFloat(from) && isInt(to) && !attributes.unchecked;
  return saturates ? saturate(context, value, from, to) : call(context.types.name(to), value);
};

export const bitcast: WgslSpelling = ([value], { args, result }, { types }) => {
  const name = types.name(result.type);
  // Between integers a conversion keeps the bits, and is shorter.
  return call(isInt(args[0]!.type) && isInt(result.type) ? name : `bitcast<${name}>`, value);
};
