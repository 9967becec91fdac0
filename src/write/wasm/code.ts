/** WebAssembly instructions as nested lists, with named locals and labels in place of indices. */
import { InternalError } from "../../ir/error.js";

export type ValueType = "i32" | "i64" | "f32" | "f64" | "v128";

/** A local that has no index yet. As code, it reads the local. */
export class Register {
  readonly kind = "get";
  readonly assignment: Named = { kind: "set", register: this };
  constructor(readonly type: ValueType) {}
}

/** As code, it opens its construct. */
export class Label {
  readonly kind = "open";
  constructor(readonly construct: "block" | "loop" | "if") {}
}

/** An instruction that names a register or a label, and so has no bytes yet. */
export type Named =
  | Register
  | Label
  | { readonly kind: "set"; readonly register: Register }
  | { readonly kind: "br" | "br_if"; readonly label: Label }
  | { readonly kind: "end" };

/** Numbers are bytes. A list may still be filled after it has become part of another. */
export type Code = number | Named | readonly Code[];

export const END: Named = { kind: "end" };

export function unsigned(value: number): Code {
  return value < 128 ? value : [(value & 127) + 128, unsigned(value >>> 7)];
}

function signed(value: number): Code {
  return value >= -64 && value < 64 ? value & 127 : [(value & 127) + 128, signed(value >> 7)];
}

function signedLong(value: bigint): Code {
  if (value === BigInt.asIntN(32, value)) return signed(Number(value));
  return [Number(value & 127n) + 128, signedLong(value >> 7n)];
}

const OPCODES = new Map<string, Code>();

/** Each run names consecutive opcodes, for one type after another. A `-` skips one. */
function define(prefix: number[], runs: [first: number, types: string, names: string][]): void {
  for (const [first, types, names] of runs) {
    let opcode = first;
    for (const type of types.split(" ")) {
      for (const name of names.split(" ")) {
        const encoded = prefix.length > 0 ? [...prefix, unsigned(opcode)] : opcode;
        OPCODES.set(type === "" ? name : `${type}.${name}`, encoded);
        opcode++;
      }
    }
  }
}

const INT_COMPARISONS = "eq ne lt_s lt_u gt_s gt_u le_s le_u ge_s ge_u";
const FLOAT_COMPARISONS = "eq ne lt gt le ge";

// Where the IR has another name for an instruction, that name is used: `popcount`, `round`.
define([], [
  [0x0f, "", "return call"],
  [0x1b, "", "select"],
  [0x28, "i32 i64 f32 f64", "load"],
  [0x2c, "i32", "load8_s load8_u load16_s load16_u"],
  [0x36, "i32 i64 f32 f64", "store"],
  [0x3a, "i32", "store8 store16"],
  [0x41, "i32 i64 f32 f64", "const"],
  [0x45, "i32 i64", `eqz ${INT_COMPARISONS}`],
  [0x5b, "f32 f64", FLOAT_COMPARISONS],
  [
    0x67,
    "i32 i64",
    "clz ctz popcount add sub mul div_s div_u rem_s rem_u and or xor shl shr_s shr_u - -",
  ],
  [0x8b, "f32 f64", "abs neg ceil floor trunc round sqrt add sub mul div - - -"],
  [0xa7, "i32", "from_i64"],
  [0xac, "i64", "from_i32_s from_i32_u"],
  [0xb2, "f32", "from_i32_s from_i32_u from_i64_s from_i64_u from_f64"],
  [0xb7, "f64", "from_i32_s from_i32_u from_i64_s from_i64_u from_f32"],
  [0xbc, "i32 i64 f32 f64", "reinterpret"],
]);
define([0xfc], [
  [0, "i32 i64", "from_f32_s from_f32_u from_f64_s from_f64_u"],
  [8, "memory", "init - copy fill"],
]);
define([0xfd], [
  [
    0,
    "v128",
    "load - - load16x4_s load16x4_u - - - - load32_splat load64_splat store const shuffle",
  ],
  [14, "i8x16", "swizzle"],
  [17, "i32x4 i64x2 f32x4 f64x2", "splat"],
  [27, "i32x4 i64x2 f32x4 f64x2", "extract_lane replace_lane"],
  [55, "i32x4", INT_COMPARISONS],
  [65, "f32x4 f64x2", FLOAT_COMPARISONS],
  [77, "v128", "not and - or xor bitselect - load8_lane load16_lane load32_lane load64_lane"],
  [88, "v128", "store8_lane store16_lane store32_lane store64_lane load32_zero load64_zero"],
  [98, "i8x16", "popcount - bitmask narrow"],
  [103, "f32x4", "ceil floor trunc round"],
  [113, "i8x16", "sub"],
  [116, "f64x2", "ceil floor - - - - trunc"],
  [125, "i16x8", "add_pairs"],
  [127, "i32x4", "add_pairs"],
  [133, "i16x8", "narrow - extend_low_s - extend_low_u"],
  [148, "f64x2", "round"],
  [161, "i32x4", "neg - - bitmask - - extend_low_s - extend_low_u - shl shr_s shr_u add - - sub"],
  [181, "i32x4", "mul min_s min_u max_s max_u"],
  [199, "i64x2", "extend_low_s extend_high_s extend_low_u extend_high_u shl shr_s shr_u add"],
  [209, "i64x2", "sub - - - mul eq ne lt_s gt_s le_s ge_s - - extmul_low_u extmul_high_u"],
  [224, "f32x4 f64x2", "abs neg - sqrt add sub mul div - - pmin pmax"],
  [248, "i32x4", "from_f32x4_s from_f32x4_u"],
  [250, "f32x4", "from_i32x4_s from_i32x4_u"],
]);
define([0xfe], [[3, "atomic", "fence"]]);
const ATOMICS = "load store add sub and or xor exchange compareExchange".split(" ");
for (const [index, name] of ATOMICS.entries()) {
  define([0xfe], [[0x10 + 7 * index, "i32 i64", `atomic.${name}`]]);
}

export function hasOp(name: string): boolean {
  return OPCODES.has(name);
}

/** The operands, then the instruction. Any immediates go after it. */
export function op(name: string, ...operands: Code[]): Code {
  const opcode = OPCODES.get(name);
  if (!opcode) throw new InternalError(`WebAssembly has no ${name}`);
  return operands.length === 0 ? opcode : [operands, opcode];
}

export function int(value: number): Code {
  return [op("i32.const"), signed(value | 0)];
}

export function long(value: bigint): Code {
  return [op("i64.const"), signedLong(BigInt.asIntN(64, value))];
}

/** A load, store or atomic at `offset` past its first operand. */
export function access(name: string, offset: number, ...operands: Code[]): Code {
  // Alignment is a mere hint, except that an atomic must state its own size.
  const atomicAlignment = name.startsWith("i64") ? 3 : 2;
  return [op(name, ...operands), name.includes("atomic") ? atomicAlignment : 0, unsigned(offset)];
}

/** Picks four 32-bit words from the eight of two vectors. */
export function shuffle(first: Code, second: Code, words: readonly number[]): Code {
  const bytes = words.map((word) => [0, 1, 2, 3].map((byte) => word * 4 + byte));
  return [op("v128.shuffle", first, second), bytes];
}

export function set(register: Register, value: Code): Code {
  return [value, register.assignment];
}

export function branch(label: Label, condition?: Code): Code {
  return condition === undefined ? { kind: "br", label } : [condition, { kind: "br_if", label }];
}

export function range(length: number): number[] {
  const numbers: number[] = [];
  for (let next = 0; next < length; next++) numbers.push(next);
  return numbers;
}

/** A function's body, as it is being written. */
export class Body {
  code: Code[] = [];
  statements = 0;

  emit(...code: Code[]): void {
    this.statements++;
    this.code.push(code);
  }

  /** Computes a value once, here. */
  keep(type: ValueType, value: Code): Register {
    const register = new Register(type);
    this.emit(set(register, value));
    return register;
  }

  /** Marks a place to which `into` can add code later. */
  gap(): Code[] {
    const gap: Code[] = [];
    this.code.push(gap);
    return gap;
  }

  into<T>(gap: Code[], write: () => T): T {
    const { code } = this;
    this.code = gap;
    const result = write();
    this.code = code;
    return result;
  }

  block(write: (end: Label) => void): void {
    this.nest(new Label("block"), write);
  }

  loop(write: (start: Label) => void): void {
    this.nest(new Label("loop"), write);
  }

  if(condition: Code, write: () => void): void {
    this.emit(condition);
    this.nest(new Label("if"), write);
  }

  private nest(label: Label, write: (label: Label) => void): void {
    this.emit(label);
    write(label);
    this.emit(END);
  }
}
