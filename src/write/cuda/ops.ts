/** What CUDA C++ calls each op. Lanewise ops have been split into scalars by now. */

import type { Instruction } from "../../ir/module.js";
import { bool, laneType, type ScalarType } from "../../ir/types.js";
import type { OpEntry, OpMap } from "../text/dialect.js";
import { call, conditional } from "../text/expression.js";
import {
  builtIn,
  spellArrayLength,
  spellElement,
  spellExtract,
  spellLoad,
  spellMember,
  spellStore,
} from "./access.js";
import {
  bitcast,
  bitIntrinsic,
  bitwise,
  comparison,
  convert,
  countTrailingZeros,
  extractBits,
  extremum,
  findLsb,
  findMsb,
  floatOr,
  fma,
  frexp,
  insertBits,
  invert,
  math,
  mulHigh,
  negate,
  operator,
  packedDot,
  quantizeToF16,
  ringOp,
  shift,
} from "./arithmetic.js";
import { atomicLoad, atomicStore, atomicSub, atomicUpdate, barrier, fence } from "./atomics.js";
import { construct } from "./constants.js";
import { type Context, type CudaSpelling, helper } from "./context.js";
import { spellPrint } from "./print-op.js";
import { TENSOR_CORE_OPS } from "./tensor-cores.js";

function onLanes(test: (lane: ScalarType) => boolean, spell: CudaSpelling): OpEntry<Context> {
  return { when: ({ args }) => test(laneType(args[0]!.type)), spell };
}

/** The intrinsics are for 32 and 64 bits. */
function wide(spell: CudaSpelling): OpEntry<Context> {
  return onLanes(({ bits }) => bits >= 32, spell);
}

/** With constant bounds the expansion folds to shifts, which the compiler can see through. */
function bitField(spell: CudaSpelling): OpEntry<Context> {
  const when = ({ args, attributes }: Instruction): boolean => {
    const varies = args.slice(-2).some(({ kind }) => kind === "local");
    return Boolean(attributes.unchecked) && varies && laneType(args[0]!.type).bits === 32;
  };
  return { when, spell };
}

function named(name: string): CudaSpelling {
  return (operands) => call(name, ...operands);
}

const ballot: CudaSpelling = (operands, { args }, context) => {
  if (args[1]!.type === bool) return call("__ballot_sync", ...operands);
  const name = helper(
    context,
    "unsigned hd_ballot(unsigned mask, unsigned word)",
    "unsigned lanes;",
    'asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, %2; }"',
    '  : "=r"(lanes) : "r"(word), "r"(mask));',
    "return lanes;",
  );
  return call(name, ...operands);
};

export const CUDA_OPS: OpMap<Context> = {
  ...TENSOR_CORE_OPS,
  add: ringOp("+"),
  sub: ringOp("-"),
  mul: ringOp("*"),
  div: operator("/"),
  rem: floatOr(math("fmod"), operator("%")),
  mod: "expand",
  neg: negate,
  abs: onLanes(({ family }) => family === "float", math("fabs")),
  sign: "expand",
  min: extremum("min"),
  max: extremum("max"),
  clamp: "expand",
  mulHigh: wide(mulHigh),
  addSaturate: "expand",
  eq: comparison("=="),
  ne: comparison("!="),
  lt: comparison("<"),
  le: comparison("<="),
  gt: comparison(">"),
  ge: comparison(">="),

  and: bitwise("&", "&&"),
  or: bitwise("|", "||"),
  xor: bitwise("^", "!="),
  not: invert,
  shl: shift("<<"),
  shr: shift(">>"),
  popcount: wide(bitIntrinsic("__popc", "int")),
  clz: wide(bitIntrinsic("__clz", "int")),
  ctz: wide(countTrailingZeros),
  findLsb: wide(findLsb),
  findMsb: onLanes(({ bits }) => bits === 32, findMsb),
  reverseBits: wide(bitIntrinsic("__brev", "unsigned")),
  extractBits: bitField(extractBits),
  insertBits: bitField(insertBits),

  floor: math("floor"),
  ceil: math("ceil"),
  trunc: math("trunc"),
  round: math("rint"),
  fract: "expand",
  fma,
  sqrt: math("sqrt"),
  rsqrt: math("rsqrt"),
  exp: math("exp"),
  exp2: math("exp2"),
  log: math("log"),
  log2: math("log2"),
  pow: math("pow"),
  sin: math("sin"),
  cos: math("cos"),
  tan: math("tan"),
  asin: math("asin"),
  acos: math("acos"),
  atan: math("atan"),
  atan2: math("atan2"),
  sinh: math("sinh"),
  cosh: math("cosh"),
  tanh: math("tanh"),
  asinh: math("asinh"),
  acosh: math("acosh"),
  atanh: math("atanh"),
  radians: "expand",
  degrees: "expand",
  mix: "expand",
  step: "expand",
  smoothstep: "expand",
  isNan: wide(named("isnan")),
  isInf: wide(named("isinf")),
  copySign: wide(math("copysign")),
  ldexp: math("ldexp"),
  frexpFraction: frexp("fraction"),
  frexpExponent: frexp("exponent"),
  quantizeToF16,

  convert,
  bitcast,
  pack4x8snorm: "expand",
  pack4x8unorm: "expand",
  pack2x16snorm: "expand",
  pack2x16unorm: "expand",
  unpack4x8snorm: "expand",
  unpack4x8unorm: "expand",
  unpack2x16snorm: "expand",
  unpack2x16unorm: "expand",
  pack2x16float: "expand",
  unpack2x16float: "expand",
  dot4I8Packed: packedDot,
  dot4U8Packed: packedDot,

  construct: (parts, { result }, { types }) => construct(types, result.type, parts),
  extract: spellExtract,
  insert: "expand",
  extractAt: "expand",
  insertAt: "expand",
  select: ([test, ifTrue, ifFalse]) => conditional(test, ifTrue, ifFalse),

  all: "expand",
  any: "expand",
  dot: "expand",
  length: "expand",
  distance: "expand",
  normalize: "expand",
  cross: "expand",
  faceForward: "expand",
  reflect: "expand",
  refract: "expand",
  matrixProduct: "expand",
  outerProduct: "expand",
  transpose: "expand",
  determinant: "expand",
  inverse: "expand",

  element: spellElement,
  member: spellMember,
  arrayLength: spellArrayLength,
  load: spellLoad,
  store: spellStore,
  "pointer.offset": "lowered",
  "pointer.cast": "lowered",
  "pointer.equal": "lowered",
  "pointer.difference": "lowered",
  "atomic.load": atomicLoad,
  "atomic.store": atomicStore,
  "atomic.exchange": atomicUpdate("exch", "atomicExch"),
  "atomic.compareExchange": atomicUpdate("cas", "atomicCAS"),
  "atomic.add": atomicUpdate("add", "atomicAdd"),
  "atomic.sub": atomicSub,
  "atomic.min": atomicUpdate("min", "atomicMin"),
  "atomic.max": atomicUpdate("max", "atomicMax"),
  "atomic.and": atomicUpdate("and", "atomicAnd"),
  "atomic.or": atomicUpdate("or", "atomicOr"),
  "atomic.xor": atomicUpdate("xor", "atomicXor"),
  fence,
  barrier,

  localId: builtIn("threadIdx"),
  groupId: builtIn("blockIdx"),
  groupCount: builtIn("gridDim"),
  localIndex: "lowered",
  globalId: "lowered",
  subgroupSize: "lowered",
  subgroupCount: "lowered",
  subgroupId: "lowered",
  laneId: "lowered",
  laneMaskEq: "expand",
  laneMaskLt: "expand",
  laneMaskLe: "expand",
  laneMaskGt: "expand",
  laneMaskGe: "expand",
  print: spellPrint,

  "subgroup.elect": "lowered",
  "subgroup.all": "lowered",
  "subgroup.any": "lowered",
  "subgroup.allEqual": "lowered",
  "subgroup.ballot": "lowered",
  "subgroup.broadcast": "lowered",
  "subgroup.broadcastFirst": "lowered",
  "subgroup.shuffle": "lowered",
  "subgroup.shuffleXor": "lowered",
  "subgroup.shuffleUp": "lowered",
  "subgroup.shuffleDown": "lowered",
  "subgroup.rotate": "lowered",
  "subgroup.quadBroadcast": "lowered",
  "subgroup.quadSwap": "lowered",
  "subgroup.reduce": "lowered",
  "subgroup.inclusiveScan": "lowered",
  "subgroup.exclusiveScan": "lowered",
  "ballot.bitCount": "expand",
  "ballot.findLsb": "expand",
  "ballot.findMsb": "expand",
  "ballot.bit": "expand",
  "warp.ballot": ballot,
  "warp.shuffle": named("__shfl_sync"),
  "warp.shuffleXor": named("__shfl_xor_sync"),
  "warp.shuffleUp": named("__shfl_up_sync"),
  "warp.shuffleDown": named("__shfl_down_sync"),
  "warp.sync": named("__syncwarp"),
};
