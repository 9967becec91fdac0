/** The functions of integers and of bit patterns. */
import { UNCHECKED } from "../../../ir/attributes.js";
import type { Builder } from "../../../ir/builder.js";
import type { Value } from "../../../ir/module.js";
import type { OpName } from "../../../ir/ops/table.js";
import {
  f16,
  f32,
  f64,
  i16,
  i32,
  i64,
  intType,
  type ScalarType,
  u16,
  u32,
  u64,
  withLanes,
  withSign,
} from "../../../ir/types.js";
import { irType, lanesType } from "../../c/types.js";
import { addWithCarry, subtractWithBorrow } from "../../common/formulas.js";
import {
  ANY,
  type Arguments,
  type BuiltIn,
  direct,
  fixed,
  INTS,
  only,
  type Table,
  takes,
} from "./signature.js";

function reinterpreting(from: ScalarType, to: ScalarType): BuiltIn {
  return takes(only(from), "T", (b, [x]) => b.bitcast(x, withLanes(x.type, to)));
}

/** The same bits as one or more of `lane`. */
function regrouping(parameter: string, lane: ScalarType): BuiltIn {
  return fixed(parameter, (b, [x]) => {
    const type = lanesType(lane, x.type.size / lane.size);
    return b.bitcast(x, irType(type));
  });
}

/** `pack32` and its like keep the sign. */
function regroupingTo(bits: number, signedParameters: readonly string[]): BuiltIn[] {
  return signedParameters.flatMap((parameter) => [
    regrouping(parameter, intType(bits, true)),
    regrouping(parameter.replace(/^int/, "uint").replace(/^i/, "u"), intType(bits, false)),
  ]);
}

function counting(name: OpName): BuiltIn {
  return takes(INTS, "T", (b, [x]) => b.bitcast(b.op(name, [x]), withSign(x.type, true)));
}

function field(name: OpName): (b: Builder, args: Arguments) => Value {
  return (b, args) => {
    const bounds = args.slice(-2).map((bound) => b.splat(b.asUnsigned(bound), args[0].type));
    return b.op(name, [...args.slice(0, -2), ...bounds], UNCHECKED);
  };
}

function extendedProduct(lane: ScalarType): BuiltIn {
  return takes(only(lane), "T, T, out T, out T", (b, [x, y]) => [
    undefined,
    b.op("mulHigh", [x, y]),
    b.mul(x, y),
  ]);
}

const WORDS = only(i32, u32);
export const INTEGER: Table = {
  floatBitsToInt: reinterpreting(f32, i32),
  floatBitsToUint: reinterpreting(f32, u32),
  intBitsToFloat: reinterpreting(i32, f32),
  uintBitsToFloat: reinterpreting(u32, f32),
  doubleBitsToInt64: reinterpreting(f64, i64),
  doubleBitsToUint64: reinterpreting(f64, u64),
  int64BitsToDouble: reinterpreting(i64, f64),
  uint64BitsToDouble: reinterpreting(u64, f64),
  float16BitsToInt16: reinterpreting(f16, i16),
  float16BitsToUint16: reinterpreting(f16, u16),
  halfBitsToInt16: reinterpreting(f16, i16),
  halfBitsToUint16: reinterpreting(f16, u16),
  int16BitsToFloat16: reinterpreting(i16, f16),
  uint16BitsToFloat16: reinterpreting(u16, f16),
  int16BitsToHalf: reinterpreting(i16, f16),
  uint16BitsToHalf: reinterpreting(u16, f16),

  ...direct(
    ANY,
    "vec2",
    "packUnorm2x16:pack2x16unorm packSnorm2x16:pack2x16snorm packHalf2x16:pack2x16float",
  ),
  ...direct(ANY, "vec4", "packUnorm4x8:pack4x8unorm packSnorm4x8:pack4x8snorm"),
  ...direct(ANY, "uint", "unpackUnorm2x16:unpack2x16unorm unpackSnorm2x16:unpack2x16snorm"),
  ...direct(ANY, "uint", "unpackUnorm4x8:unpack4x8unorm unpackSnorm4x8:unpack4x8snorm"),
  ...direct(ANY, "uint", "unpackHalf2x16:unpack2x16float"),
  packDouble2x32: regrouping("uvec2", f64),
  unpackDouble2x32: regrouping("double", u32),
  packInt2x32: regrouping("ivec2", i64),
  packUint2x32: regrouping("uvec2", u64),
  unpackInt2x32: regrouping("int64_t", i32),
  unpackUint2x32: regrouping("uint64_t", u32),
  packFloat2x16: regrouping("f16vec2", u32),
  unpackFloat2x16: regrouping("uint", f16),
  packInt2x16: regrouping("i16vec2", i32),
  packUint2x16: regrouping("u16vec2", u32),
  packInt4x16: regrouping("i16vec4", i64),
  packUint4x16: regrouping("u16vec4", u64),
  unpackInt2x16: regrouping("int", i16),
  unpackUint2x16: regrouping("uint", u16),
  unpackInt4x16: regrouping("int64_t", i16),
  unpackUint4x16: regrouping("uint64_t", u16),
  pack16: regroupingTo(16, ["i8vec2"]),
  pack32: regroupingTo(32, ["i8vec4", "i16vec2"]),
  pack64: regroupingTo(64, ["i16vec4", "ivec2"]),
  unpack8: regroupingTo(8, ["int16_t", "int"]),
  unpack16: regroupingTo(16, ["int", "int64_t"]),
  unpack32: regroupingTo(32, ["int64_t"]),

  bitCount: counting("popcount"),
  findLSB: counting("findLsb"),
  findMSB: counting("findMsb"),
  ...direct(INTS, "T", "bitfieldReverse:reverseBits"),
  bitfieldExtract: takes(WORDS, "T, int, int", field("extractBits")),
  bitfieldInsert: takes(WORDS, "T, T, int, int", field("insertBits")),
  uaddCarry: takes(only(u32), "T, T, out T", (b, [x, y]) => addWithCarry(b, x, y)),
  usubBorrow: takes(only(u32), "T, T, out T", (b, [x, y]) => subtractWithBorrow(b, x, y)),
  umulExtended: extendedProduct(u32),
  imulExtended: extendedProduct(i32),
};
