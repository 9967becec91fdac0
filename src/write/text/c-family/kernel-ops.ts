/** The ops that OpenCL C and MSL spell alike. */
import type { Instruction } from "../../../ir/module.js";
import { i32, isInt, laneType, withLanes } from "../../../ir/types.js";
import type { OpMap, Spelling } from "../dialect.js";
import { call } from "../expression.js";
import type { KernelDialect } from "./kernel-dialect.js";
import { COMMON_OPS, floatOr, named, onFloats, operator, promotingProduct } from "./ops.js";
import { arrayLength, member } from "./places.js";

function frexp(part: "fraction" | "exponent"): Spelling<KernelDialect> {
  return ([value], { args, result }, dialect) => {
    const { type } = args[0]!;
    const name = dialect.helper(
      `${dialect.typeName(result.type)} hd_${part}_${dialect.typeName(type)}(${dialect.variable(type, "a")})`,
      `${dialect.variable(withLanes(type, i32), "exponent")};`,
      `${part === "fraction" ? "return " : ""}frexp(a, ${dialect.outArgument("exponent")});`,
      ...(part === "exponent" ? ["return exponent;"] : []),
    );
    return call(name, value);
  };
}

/** Whether it shifts a vector by a count of another width. */
export function mixesWidths({ op, result }: Instruction): boolean {
  return (op === "shl" || op === "shr") && isInt(result.type) && laneType(result.type).bits !== 32;
}

export const KERNEL_OPS = {
  ...COMMON_OPS,
  mul: promotingProduct,
  rem: floatOr(named("fmod"), operator("%")),
  abs: onFloats(named("fabs")),
  sign: "expand",
  min: floatOr(named("fmin"), named("min")),
  max: floatOr(named("fmax"), named("max")),
  popcount: named("popcount"),
  clz: named("clz"),
  findLsb: "expand",
  findMsb: "expand",

  round: named("rint"),
  // The languages' own never gives 1.
  fract: "expand",
  rsqrt: named("rsqrt"),
  atan2: named("atan2"),
  // The languages' own is undefined for a weight outside 0 to 1.
  mix: "expand",
  copySign: named("copysign"),
  frexpFraction: frexp("fraction"),
  frexpExponent: frexp("exponent"),

  outerProduct: "expand",
  inverse: "expand",

  member,
  arrayLength,

  laneMaskEq: "expand",
  laneMaskLt: "expand",
  laneMaskLe: "expand",
  laneMaskGt: "expand",
  laneMaskGe: "expand",
  "subgroup.allEqual": "expand",
  "ballot.bitCount": "expand",
  "ballot.bit": "expand",
} satisfies Partial<OpMap<KernelDialect>>;
