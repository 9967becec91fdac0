/** The words, types and macros that OpenCL C declares before a file starts. */
import {
  bool,
  f16,
  f32,
  f64,
  i8,
  i16,
  i32,
  i64,
  type ScalarType,
  u8,
  u16,
  u32,
  u64,
} from "../../ir/types.js";
import type { Dialect, TypeKind } from "../c/syntax.js";
import { type CType, isRecord, isVector, lanesType, VOID } from "../c/types.js";

export type AddressSpace = "global" | "local" | "constant" | "private";

const NUMBERS: Readonly<Record<string, ScalarType>> = {
  char: i8,
  uchar: u8,
  short: i16,
  ushort: u16,
  int: i32,
  uint: u32,
  long: i64,
  ulong: u64,
  half: f16,
  float: f32,
  double: f64,
};

export const VECTOR_LENGTHS: readonly number[] = [2, 3, 4, 8, 16];

/** The scalars and vectors that `convert_` and `as_` may name. */
export const NUMERIC_TYPES: ReadonlyMap<string, CType> = new Map(
  Object.entries(NUMBERS).flatMap(([name, lane]) => {
    return [1, ...VECTOR_LENGTHS].map((n) => [n === 1 ? name : name + n, lanesType(lane, n)]);
  }),
);

export const NAMED_TYPES: ReadonlyMap<string, CType> = new Map<string, CType>([
  ...NUMERIC_TYPES,
  ...Object.entries({ void: VOID, bool, _Bool: bool, size_t: u64, uintptr_t: u64 }),
  ...Object.entries({ ptrdiff_t: i64, intptr_t: i64, event_t: u32, cl_mem_fence_flags: u32 }),
]);

const UNSUPPORTED_TYPE =
  /^(image[123]d\w*_t|sampler_t|queue_t|clk_event_t|ndrange_t|reserve_id_t|atomic_(u?int|u?long|float|double|flag))$/;

const KEYWORDS = new Set(
  "sizeof union enum void char short int long float double signed unsigned".split(" "),
);
const PREFIXED = "global local constant private kernel read_only write_only read_write inline";
const PLAIN = `const volatile restrict static extern typedef __restrict __restrict__ __inline__ __const
  __const__ __volatile __volatile__`;

export const OPENCL: Dialect = {
  family: "c",
  qualifiers: new Set([
    ...PREFIXED.split(" ").flatMap((word) => [word, `__${word}`]),
    ...PLAIN.split(/\s+/),
  ]),
  typeKind(name: string): TypeKind | undefined {
    const type = NAMED_TYPES.get(name);
    if (type) return isVector(type) ? "vector" : "plain";
    return UNSUPPORTED_TYPE.test(name) ? "plain" : undefined;
  },
  isReserved: (name: string): boolean => KEYWORDS.has(name),
};

const NAMES = new Map<CType, string>([...NUMERIC_TYPES].map(([name, type]) => [type, name]));
const SPACE_WORDS: Readonly<Record<string, string>> = { storage: "global ", workgroup: "local " };

export function describeType(type: CType): string {
  if (isRecord(type)) return `${type.kind} ${type.name}`.trimEnd();
  if (type.kind === "array") return `${describeType(type.element)}[${type.length ?? ""}]`;
  if (type.kind !== "pointer") return NAMES.get(type) ?? (type === VOID ? "void" : "bool");
  const qualifiers = (SPACE_WORDS[type.space] ?? "") + (type.isConst ? "const " : "");
  return `${qualifiers}${describeType(type.pointee)}*`;
}

const EXTENSIONS = `
  cl_khr_fp16 cl_khr_fp64 cl_khr_byte_addressable_store cl_khr_global_int32_base_atomics
  cl_khr_global_int32_extended_atomics cl_khr_local_int32_base_atomics
  cl_khr_local_int32_extended_atomics cl_khr_int64_base_atomics cl_khr_int64_extended_atomics
  cl_khr_subgroups cl_khr_subgroup_extended_types cl_khr_subgroup_non_uniform_vote
  cl_khr_subgroup_ballot cl_khr_subgroup_non_uniform_arithmetic cl_khr_subgroup_shuffle
  cl_khr_subgroup_shuffle_relative cl_khr_subgroup_clustered_reduce cl_khr_subgroup_rotate
  cl_intel_subgroups cl_intel_subgroups_char cl_intel_subgroups_short cl_intel_subgroups_long
  cl_intel_required_subgroup_size`;

const MATH = {
  E: Math.E,
  LOG2E: Math.LOG2E,
  LOG10E: Math.LOG10E,
  LN2: Math.LN2,
  LN10: Math.LN10,
  PI: Math.PI,
  PI_2: Math.PI / 2,
  PI_4: Math.PI / 4,
  "1_PI": 1 / Math.PI,
  "2_PI": 2 / Math.PI,
  "2_SQRTPI": 2 / Math.sqrt(Math.PI),
  SQRT2: Math.SQRT2,
  SQRT1_2: Math.SQRT1_2,
};

type Macros = Record<string, string | number>;

function floatMacros(prefix: string, suffix: string, digits: number, maxExponent: number): Macros {
  const minExponent = 3 - maxExponent;
  const limits = {
    RADIX: 2,
    MANT_DIG: digits,
    DIG: Math.floor((digits - 1) * Math.log10(2)),
    MAX_EXP: maxExponent,
    MIN_EXP: `(${minExponent})`,
    MAX_10_EXP: Math.floor(maxExponent * Math.log10(2)),
    MIN_10_EXP: `(${Math.ceil((minExponent - 1) * Math.log10(2))})`,
    MAX: `0x${(2 ** digits - 1).toString(16)}p${maxExponent - digits}${suffix}`,
    MIN: `0x1p${minExponent - 1}${suffix}`,
    EPSILON: `0x1p${1 - digits}${suffix}`,
  };
  const mathSuffix = suffix && `_${suffix.toUpperCase()}`;
  return Object.fromEntries([
    ...Object.entries(limits).map(([name, value]) => [`${prefix}_${name}`, value]),
    ...Object.entries(MATH).map(([name, value]) => [`M_${name}${mathSuffix}`, value + suffix]),
  ]);
}

export const PREDEFINED: Readonly<Macros> = {
  ...Object.fromEntries(
    EXTENSIONS.trim()
      .split(/\s+/)
      .map((name) => [name, 1]),
  ),
  ...floatMacros("HALF", "h", 11, 16),
  ...floatMacros("FLT", "f", 24, 128),
  ...floatMacros("DBL", "", 53, 1024),
  __OPENCL_VERSION__: 120,
  __OPENCL_C_VERSION__: 120,
  __ENDIAN_LITTLE__: 1,
  CL_VERSION_1_0: 100,
  CL_VERSION_1_1: 110,
  CL_VERSION_1_2: 120,
  CL_VERSION_2_0: 200,
  CL_VERSION_3_0: 300,
  "__kernel_exec(size, type)": "__kernel",
  "kernel_exec(size, type)": "__kernel",
  NULL: "((void*)0)",
  CLK_LOCAL_MEM_FENCE: 1,
  CLK_GLOBAL_MEM_FENCE: 2,
  CLK_IMAGE_MEM_FENCE: 4,
  CHAR_BIT: 8,
  CHAR_MAX: 127,
  CHAR_MIN: "(-128)",
  SCHAR_MAX: 127,
  SCHAR_MIN: "(-128)",
  UCHAR_MAX: 255,
  SHRT_MAX: 32767,
  SHRT_MIN: "(-32768)",
  USHRT_MAX: 65535,
  INT_MAX: 2147483647,
  INT_MIN: "(-2147483647 - 1)",
  UINT_MAX: "0xffffffffU",
  LONG_MAX: "0x7fffffffffffffffL",
  LONG_MIN: "(-0x7fffffffffffffffL - 1)",
  ULONG_MAX: "0xffffffffffffffffUL",
  MAXFLOAT: "FLT_MAX",
  INFINITY: "as_float(0x7f800000)",
  HUGE_VALF: "INFINITY",
  HUGE_VAL: "as_double(0x7ff0000000000000L)",
  NAN: "as_float(0x7fc00000)",
  FP_ILOGB0: "INT_MIN",
  FP_ILOGBNAN: "INT_MAX",
};

/** In the order of their numbers, which are clang's. */
export const MEMORY_SCOPES = ["work_item", "work_group", "device", "all_svm_devices", "sub_group"];
export const MEMORY_ORDERS = ["relaxed", "consume", "acquire", "release", "acq_rel", "seq_cst"];

export const ENUMERATORS: ReadonlyMap<string, number> = new Map([
  ...MEMORY_SCOPES.map((name, value) => [`memory_scope_${name}`, value] as const),
  ...MEMORY_ORDERS.map((name, value) => [`memory_order_${name}`, value] as const),
]);
