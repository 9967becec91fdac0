/** What WGSL calls each op. */
import type { Instruction } from "../../ir/module.js";
import { isFloat, isInt, laneType } from "../../ir/types.js";
import type { OpEntry, OpMap } from "../text/dialect.js";
import { assignment, atom, call, postfix, subscript } from "../text/expression.js";
import {
  bitcast,
  bitwise,
  comparison,
  convert,
  extremum,
  invert,
  isNan,
  named,
  negate,
  operator,
  xor,
} from "./arithmetic.js";
import { construct } from "./constants.js";
import type { Context, WgslSpelling } from "./context.js";
import { barrier, compareExchange, element, load, member, onPointer, part } from "./memory.js";

function when(test: (instruction: Instruction) => boolean, spell: WgslSpelling): OpEntry<Context> {
  return { when: test, spell };
}

function onVectors(name: string): OpEntry<Context> {
  return when(({ args }) => args[0]!.type.kind === "vector", named(name));
}

function onScalars(name: string): OpEntry<Context> {
  return when(({ args }) => args[0]!.type.kind === "scalar", named(name));
}

function needing(languageFeature: string, spell: WgslSpelling): WgslSpelling {
  return (operands, instruction, context) => {
    context.languageFeatures.add(languageFeature);
    return spell(operands, instruction, context);
  };
}

function builtIn(builtIn: string, name: string): WgslSpelling {
  return (_, { result }, context) => {
    return atom(context.builtIn(builtIn, name, context.types.name(result.type)));
  };
}

function inSubgroup(spell: WgslSpelling): WgslSpelling {
  return (operands, instruction, context) => {
    context.usesSubgroups = true;
    return spell(operands, instruction, context);
  };
}

function subgroupCall(name: string): WgslSpelling {
  return inSubgroup(named(name));
}

/** WGSL wants the second operand to be a constant, or the same in every lane, and below `limit`. */
function withConstant(name: string, limit: number): OpEntry<Context> {
  const suits = ({ args }: Instruction): boolean => {
    return args[1]!.kind === "scalar" && args[1]!.value < limit;
  };
  return when(suits, subgroupCall(name));
}

function combining(stem: string): WgslSpelling {
  return inSubgroup(([value], { attributes: { combine } }) => {
    return call(stem + combine![0]!.toUpperCase() + combine!.slice(1), value);
  });
}

const QUAD_SWAPS = ["quadSwapX", "quadSwapY", "quadSwapDiagonal"];
const PACKED_DOT = "packed_4x8_integer_dot_product";

export const WGSL_OPS: OpMap<Context> = {
  add: operator("+"),
  sub: operator("-"),
  mul: operator("*"),
  div: operator("/"),
  rem: operator("%"),
  mod: "expand",
  neg: negate,
  abs: named("abs"),
  sign: when(({ result: { type } }) => isInt(type) && laneType(type).signed, named("sign")),
  min: extremum("min"),
  max: extremum("max"),
  clamp: when(
    ({ attributes, result }) => attributes.unchecked || !isFloat(result.type),
    named("clamp"),
  ),
  mulHigh: "expand",
  addSaturate: "expand",
  eq: comparison("=="),
  ne: comparison("!="),
  lt: comparison("<"),
  le: comparison("<="),
  gt: comparison(">"),
  ge: comparison(">="),

  and: bitwise("&", "&&"),
  or: bitwise("|", "||"),
  xor,
  not: invert,
  shl: operator("<<"),
  shr: operator(">>"),
  popcount: named("countOneBits"),
  clz: named("countLeadingZeros"),
  ctz: named("countTrailingZeros"),
  findLsb: named("firstTrailingBit"),
  findMsb: named("firstLeadingBit"),
  reverseBits: named("reverseBits"),
  extractBits: onScalars("extractBits"),
  insertBits: onScalars("insertBits"),

  floor: named("floor"),
  ceil: named("ceil"),
  trunc: named("trunc"),
  round: named("round"),
  fract: named("fract"),
  fma: named("fma"),
  sqrt: named("sqrt"),
  rsqrt: named("inverseSqrt"),
  exp: named("exp"),
  exp2: named("exp2"),
  log: named("log"),
  log2: named("log2"),
  pow: named("pow"),
  sin: named("sin"),
  cos: named("cos"),
  tan: named("tan"),
  asin: named("asin"),
  acos: named("acos"),
  atan: named("atan"),
  atan2: named("atan2"),
  sinh: named("sinh"),
  cosh: named("cosh"),
  tanh: named("tanh"),
  asinh: named("asinh"),
  acosh: named("acosh"),
  atanh: named("atanh"),
  radians: named("radians"),
  degrees: named("degrees"),
  mix: named("mix"),
  // WGSL gives 0 for a NaN, and the IR 1.
  step: "expand",
  smoothstep: named("smoothstep"),
  isNan,
  isInf: "expand",
  copySign: "expand",
  ldexp: named("ldexp"),
  frexpFraction: ([value]) => postfix(call("frexp", value), ".fract"),
  frexpExponent: ([value]) => postfix(call("frexp", value), ".exp"),
  quantizeToF16: named("quantizeToF16"),

  convert,
  bitcast,
  pack4x8snorm: named("pack4x8snorm"),
  pack4x8unorm: named("pack4x8unorm"),
  pack2x16snorm: named("pack2x16snorm"),
  pack2x16unorm: named("pack2x16unorm"),
  unpack4x8snorm: named("unpack4x8snorm"),
  unpack4x8unorm: named("unpack4x8unorm"),
  unpack2x16snorm: named("unpack2x16snorm"),
  unpack2x16unorm: named("unpack2x16unorm"),
  pack2x16float: named("pack2x16float"),
  unpack2x16float: named("unpack2x16float"),
  dot4I8Packed: needing(PACKED_DOT, named("dot4I8Packed")),
  dot4U8Packed: needing(PACKED_DOT, named("dot4U8Packed")),

  construct: (parts, { result }, context) => construct(context, result.type, parts),
  extract: ([whole], { args, attributes }, context) => {
    return part(context, whole, args[0]!.type, attributes.index!);
  },
  insert: "expand",
  extractAt: ([vector, index]) => subscript(vector, index),
  insertAt: "expand",
  select: ([test, ifTrue, ifFalse]) => call("select", ifFalse, ifTrue, test),

  all: named("all"),
  any: named("any"),
  dot: onVectors("dot"),
  length: named("length"),
  distance: named("distance"),
  normalize: onVectors("normalize"),
  cross: named("cross"),
  faceForward: onVectors("faceForward"),
  reflect: onVectors("reflect"),
  refract: onVectors("refract"),
  matrixProduct: operator("*"),
  outerProduct: "expand",
  transpose: named("transpose"),
  determinant: named("determinant"),
  inverse: "expand",

  element,
  member,
  arrayLength: onPointer("arrayLength"),
  load,
  store: ([place, value]) => assignment(place, value),
  "pointer.offset": "lowered",
  "pointer.cast": "lowered",
  "pointer.equal": "lowered",
  "pointer.difference": "lowered",
  "atomic.load": onPointer("atomicLoad"),
  "atomic.store": onPointer("atomicStore"),
  "atomic.exchange": onPointer("atomicExchange"),
  "atomic.compareExchange": compareExchange,
  "atomic.add": onPointer("atomicAdd"),
  "atomic.sub": onPointer("atomicSub"),
  "atomic.min": onPointer("atomicMin"),
  "atomic.max": onPointer("atomicMax"),
  "atomic.and": onPointer("atomicAnd"),
  "atomic.or": onPointer("atomicOr"),
  "atomic.xor": onPointer("atomicXor"),
  fence: "lowered",
  barrier,

  localId: builtIn("local_invocation_id", "local_id"),
  localIndex: builtIn("local_invocation_index", "local_index"),
  globalId: builtIn("global_invocation_id", "global_id"),
  groupId: builtIn("workgroup_id", "group_id"),
  groupCount: builtIn("num_workgroups", "group_count"),
  subgroupSize: inSubgroup(builtIn("subgroup_size", "subgroup_size")),
  subgroupCount: inSubgroup(needing("subgroup_id", builtIn("num_subgroups", "subgroup_count"))),
  subgroupId: inSubgroup(needing("subgroup_id", builtIn("subgroup_id", "subgroup_id"))),
  laneId: inSubgroup(builtIn("subgroup_invocation_id", "lane_id")),
  laneMaskEq: "expand",
  laneMaskLt: "expand",
  laneMaskLe: "expand",
  laneMaskGt: "expand",
  laneMaskGe: "expand",
  print: "lowered",

  "subgroup.elect": subgroupCall("subgroupElect"),
  "subgroup.all": subgroupCall("subgroupAll"),
  "subgroup.any": subgroupCall("subgroupAny"),
  "subgroup.allEqual": "expand",
  "subgroup.ballot": subgroupCall("subgroupBallot"),
  "subgroup.broadcast": withConstant("subgroupBroadcast", 128),
  "subgroup.broadcastFirst": subgroupCall("subgroupBroadcastFirst"),
  "subgroup.shuffle": subgroupCall("subgroupShuffle"),
  "subgroup.shuffleXor": withConstant("subgroupShuffleXor", 128),
  "subgroup.shuffleUp": withConstant("subgroupShuffleUp", 128),
  "subgroup.shuffleDown": withConstant("subgroupShuffleDown", 128),
  "subgroup.rotate": "expand",
  "subgroup.quadBroadcast": withConstant("quadBroadcast", 4),
  "subgroup.quadSwap": inSubgroup(([value], { attributes }) => {
    return call(QUAD_SWAPS[attributes.index!]!, value);
  }),
  "subgroup.reduce": combining("subgroup"),
  "subgroup.inclusiveScan": combining("subgroupInclusive"),
  "subgroup.exclusiveScan": combining("subgroupExclusive"),
  "ballot.bitCount": "expand",
  "ballot.findLsb": "expand",
  "ballot.findMsb": "expand",
  "ballot.bit": "expand",
  "warp.ballot": "lowered",
  "warp.shuffle": "lowered",
  "warp.shuffleXor": "lowered",
  "warp.shuffleUp": "lowered",
  "warp.shuffleDown": "lowered",
  "warp.sync": "lowered",
};
