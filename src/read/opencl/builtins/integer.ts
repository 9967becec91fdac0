/** The integer functions. */
import { UNCHECKED } from "../../../ir/attributes.js";
import type { Builder } from "../../../ir/builder.js";
import { constant } from "../../../ir/constants.js";
import type { Value } from "../../../ir/module.js";
import type { OpName } from "../../../ir/ops/table.js";
import { maxOf, minOf } from "../../../ir/scalar.js";
import { intType, laneType, u32, withLanes, withSign } from "../../../ir/types.js";
import type { RValue } from "../../c/lower/operands.js";
import { numeric } from "../../c/lower/operands.js";
import { laneOf } from "../../c/types.js";
import {
  applyFormula,
  type BuiltIn,
  type Call,
  type Formula,
  lanewise,
  type Table,
} from "./call.js";

function integer(arity: number, formula: Formula | OpName): BuiltIn {
  return lanewise("int", arity, formula);
}

/** The end of the range on the side that `sign` lies on. */
function boundToward(b: Builder, sign: Value): Value {
  const lane = laneType(sign.type);
  return b.select(b.lt(sign, 0), minOf(lane), constant(sign.type, maxOf(lane)));
}

function subtractSaturating(b: Builder, x: Value, y: Value): Value {
  const difference = b.sub(x, y);
  if (!laneType(x.type).signed) return b.select(b.lt(x, y), 0, difference);
  const overflowed = b.lt(b.and(b.xor(x, y), b.xor(x, difference)), 0);
  return b.select(overflowed, boundToward(b, x), difference);
}

/** Works out the sum at twice the width, as a low and a high half. */
function multiplyAddSaturating(b: Builder, x: Value, y: Value, z: Value): Value {
  const lane = laneType(x.type);
  const low = b.add(b.mul(x, y), z);
  const carry = b.convert(b.lt(b.asUnsigned(low), b.asUnsigned(z)), x.type);
  const carried = b.add(b.op("mulHigh", [x, y]), carry);
  if (!lane.signed) return b.select(b.eq(carried, 0), low, maxOf(lane));
  const high = b.add(carried, b.shr(z, lane.bits - 1));
  return b.select(b.eq(high, b.shr(low, lane.bits - 1)), low, boundToward(b, high));
}

function rotate(b: Builder, x: Value, by: Value): Value {
  const [bits, count] = [b.asUnsigned(x), b.convert(by, withLanes(x.type, u32))];
  return b.bitcast(b.or(b.shl(bits, count), b.shr(bits, b.sub(0, count))), x.type);
}

function upsample(call: Call): RValue {
  call.takes(2);
  const [high] = call.alike("int", 1) as [Value];
  const { bits, signed } = laneOf(numeric(high).type)!;
  if (bits === 64) throw call.mismatch();
  const join: Formula = (b, x, y) => {
    const wide = withLanes(x.type, intType(2 * bits, signed));
    return b.or(b.shl(b.convert(x, wide), bits), b.convert(y, wide));
  };
  const low = call.shapedLike(1, high, intType(bits, false));
  return numeric(applyFormula(call.b, join, [high, low]));
}

export const INTEGER: Table = {
  abs: integer(1, (b, x) => b.asUnsigned(b.op("abs", [x]))),
  abs_diff: integer(2, (b, x, y) =>
    b.bitcast(b.sub(b.max(x, y), b.min(x, y)), withSign(x.type, false)),
  ),
  add_sat: integer(2, "addSaturate"),
  sub_sat: integer(2, subtractSaturating),
  hadd: integer(2, (b, x, y) => b.add(b.and(x, y), b.shr(b.xor(x, y), 1))),
  rhadd: integer(2, (b, x, y) => b.sub(b.or(x, y), b.shr(b.xor(x, y), 1))),
  clz: integer(1, "clz"),
  ctz: integer(1, "ctz"),
  popcount: integer(1, "popcount"),
  mul_hi: integer(2, "mulHigh"),
  mad_hi: integer(3, (b, x, y, z) => b.add(b.op("mulHigh", [x, y]), z)),
  mad_sat: integer(3, multiplyAddSaturating),
  mul24: integer(2, "mul"),
  mad24: integer(3, (b, x, y, z) => b.add(b.mul(x, y), z)),
  rotate: integer(2, rotate),
  upsample,
  // Of floats too, where these two leave a NaN undefined.
  min: lanewise("any", 2, (b, x, y) => b.op("min", [x, y], UNCHECKED)),
  max: lanewise("any", 2, (b, x, y) => b.op("max", [x, y], UNCHECKED)),
  clamp: lanewise("any", 3, "clamp"),
};
