/** What MSL calls each op. `doubles.ts` deals with those on f64. */

import type { Instruction } from "../../ir/module.js";
import { bool, isInt, laneCount } from "../../ir/types.js";
import { KERNEL_OPS } from "../text/c-family/kernel-ops.js";
import { plain } from "../text/c-family/literals.js";
import { choose, named, onLanes, operandLane, vectorOr } from "../text/c-family/ops.js";
import type { OpEntry, OpMap } from "../text/dialect.js";
import { call, infix, subscript } from "../text/expression.js";
import { COOPERATIVE_OPS } from "./cooperative.js";
import type { MslDialect } from "./dialect.js";
import {
  ballot,
  ballotBit,
  builtIn,
  combining,
  constantShuffle,
  print,
  quadSwap,
  shuffle,
} from "./invocation.js";
import {
  atomic,
  barrier,
  compareExchange,
  element,
  extract,
  fence,
  load,
  type MslSpelling,
  store,
} from "./memory.js";

function upToWords(name: string): OpEntry<MslDialect> {
  return onLanes(({ bits }) => bits <= 32, named(name));
}

function bitField(name: string): OpEntry<MslDialect> {
  const when = (instruction: Instruction): boolean => {
    return Boolean(instruction.attributes.unchecked) && operandLane(instruction).bits === 32;
  };
  return { when, spell: named(name) };
}

function across(name: string): OpEntry<MslDialect> {
  return { when: ({ args }) => args[0]!.type !== bool, spell: named(name) };
}

const bitcast: MslSpelling = ([value], { args, result: { type } }, dialect) => {
  const from = args[0]!.type;
  if (isInt(from) && isInt(type) && laneCount(from) === laneCount(type))
    return dialect.cast(type, value);
  return call(`as_type<${dialect.typeName(type)}>`, value);
};

const quantizeToF16: MslSpelling = ([value], _, dialect) => {
  const name = dialect.helper(
    "float hd_quantize(float a)",
    "const float rounded = float(half(a));",
    "return fabs(rounded) < 0x1p-14f ? copysign(0.0f, rounded) : rounded;",
  );
  return call(name, value);
};

const matrixProduct: MslSpelling = ([left, right]) => {
  // There is no `*=` of a vector by a matrix, so the result must not show what it is made of.
  const { text, rank } = infix(left, "*", right);
  return { text, rank };
};

export const MSL_OPS: OpMap<MslDialect> = {
  ...KERNEL_OPS,
  ...COOPERATIVE_OPS,
  mulHigh: named("mulhi"),
  addSaturate: upToWords("addsat"),
  ctz: named("ctz"),
  reverseBits: upToWords("reverse_bits"),
  extractBits: bitField("extract_bits"),
  insertBits: bitField("insert_bits"),
  quantizeToF16,
  convert: ([value], { result }, dialect) => dialect.cast(result.type, value),
  bitcast,

  construct: (parts, { result }, dialect) => dialect.construct(result.type, parts),
  extract,
  extractAt: ([vector, index], { args }) => subscript(vector, plain(args[1]!, index)),
  select: vectorOr(([test, ifTrue, ifFalse]) => call("select", ifFalse, ifTrue, test), choose),

  all: across("all"),
  any: across("any"),
  matrixProduct,
  transpose: named("transpose"),
  determinant: named("determinant"),

  element,
  load,
  store,
  "atomic.load": atomic("load"),
  "atomic.store": atomic("store"),
  "atomic.exchange": atomic("exchange"),
  "atomic.compareExchange": compareExchange,
  "atomic.add": atomic("fetch_add"),
  "atomic.sub": atomic("fetch_sub"),
  "atomic.min": atomic("fetch_min"),
  "atomic.max": atomic("fetch_max"),
  "atomic.and": atomic("fetch_and"),
  "atomic.or": atomic("fetch_or"),
  "atomic.xor": atomic("fetch_xor"),
  fence,
  barrier,

  localId: builtIn("thread_position_in_threadgroup"),
  localIndex: builtIn("thread_index_in_threadgroup"),
  globalId: builtIn("thread_position_in_grid"),
  groupId: builtIn("threadgroup_position_in_grid"),
  groupCount: builtIn("threadgroups_per_grid"),
  subgroupSize: builtIn("threads_per_simdgroup"),
  subgroupCount: builtIn("simdgroups_per_threadgroup"),
  subgroupId: builtIn("simdgroup_index_in_threadgroup"),
  laneId: builtIn("thread_index_in_simdgroup"),
  print,

  "ballot.bit": ballotBit,
  "subgroup.elect": named("simd_is_first"),
  "subgroup.all": named("simd_all"),
  "subgroup.any": named("simd_any"),
  "subgroup.ballot": ballot,
  "subgroup.broadcast": shuffle("simd_broadcast"),
  "subgroup.broadcastFirst": named("simd_broadcast_first"),
  "subgroup.shuffle": shuffle("simd_shuffle"),
  "subgroup.shuffleXor": constantShuffle("simd_shuffle_xor"),
  "subgroup.shuffleUp": constantShuffle("simd_shuffle_up"),
  "subgroup.shuffleDown": constantShuffle("simd_shuffle_down"),
  "subgroup.quadBroadcast": constantShuffle("quad_broadcast"),
  "subgroup.quadSwap": quadSwap,
  "subgroup.reduce": combining("simd_"),
  "subgroup.inclusiveScan": combining("simd_prefix_inclusive_"),
  "subgroup.exclusiveScan": combining("simd_prefix_exclusive_"),
};
