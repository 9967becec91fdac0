/** Spellings of arithmetic on scalars. */
import type { Instruction } from "../../ir/module.js";
import { bool, f16, f32, i32, intType, type ScalarType, type Type, u32 } from "../../ir/types.js";
import { plain } from "../text/c-family/literals.js";
import {
  atom,
  call,
  compare,
  type Expression,
  infix,
  not,
  type Operator,
  postfix,
  prefix,
} from "../text/expression.js";
import { type Context, type CudaSpelling, cast, helper, narrowed } from "./context.js";
import { halfInstruction, halfToFloat, toHalf } from "./half.js";

export function operandType({ args }: Instruction): ScalarType {
  return args[0]!.type as ScalarType;
}

/** `add`, `sub` or `mul`. `wrapSigned` has left only the signed ones that cannot overflow. */
export function ringOp(operator: "+" | "-" | "*"): CudaSpelling {
  return ([left, right], instruction, context) => {
    const [type, { op, attributes }] = [operandType(instruction), instruction];
    // An explicit rounding mode keeps an instruction from being fused.
    if (type === f16 && attributes.precise) {
      return call(halfInstruction(context, `hd_${op}_rn`, `${op}.rn`, 2), left, right);
    }
    if (type === f16) {
      halfInstruction(context, `operator${operator}`, op, 2);
      // There is no `+=` on f16, so the result must not show what it is made of.
      const { text, rank } = infix(left, operator, right);
      return { text, rank };
    }
    if (type.family === "float" && attributes.precise) {
      return call(`__${type === f32 ? "f" : "d"}${op}_rn`, left, right);
    }
    // As `int`, the product of two u16 could overflow.
    const first = type.name === "u16" && operator === "*" ? cast(context, u32, left) : left;
    return narrowed(context, type, infix(first, operator, right));
  };
}

export function operator(symbol: Operator): CudaSpelling {
  return ([left, right], { result }, context) => {
    return narrowed(context, result.type, infix(left, symbol, right));
  };
}

export function bitwise(symbol: Operator, logical: Operator): CudaSpelling {
  return (operands, instruction, context) => {
    return operator(instruction.result.type === bool ? logical : symbol)(
      operands,
      instruction,
      context,
    );
  };
}

export function shift(symbol: "<<" | ">>"): CudaSpelling {
  return ([value, count], { args, result }, context) => {
    return narrowed(context, result.type, infix(value, symbol, plain(args[1]!, count)));
  };
}

export function comparison(symbol: "<" | "<=" | ">" | ">=" | "==" | "!="): CudaSpelling {
  return ([left, right], instruction) => {
    return compare(left, symbol, right, operandType(instruction).family !== "float");
  };
}

export const negate: CudaSpelling = ([value], { result }, context) => {
  if (result.type === f16) halfInstruction(context, "operator-", "neg", 1);
  return narrowed(context, result.type, prefix("-", value));
};

export const invert: CudaSpelling = ([value], { result }, context) => {
  return result.type === bool ? not(value) : narrowed(context, result.type, prefix("~", value));
};

/** A function of C's math library, which takes `f` after its name for `float`. */
export function math(name: string): CudaSpelling {
  return (operands, instruction) => {
    return call(operandType(instruction) === f32 ? `${name}f` : name, ...operands);
  };
}

export function floatOr(float: CudaSpelling, integer: CudaSpelling): CudaSpelling {
  return (operands, instruction, context) => {
    const spell = operandType(instruction).family === "float" ? float : integer;
    return spell(operands, instruction, context);
  };
}

export function extremum(name: "min" | "max"): CudaSpelling {
  return floatOr(math(`f${name}`), (operands, { result }, context) => {
    return narrowed(context, result.type, call(name, ...operands));
  });
}

export const fma: CudaSpelling = (operands, instruction, context) => {
  if (operandType(instruction) !== f16) return math("fma")(operands, instruction, context);
  return call(halfInstruction(context, "hd_fma", "fma.rn", 3), ...operands);
};

export const mulHigh: CudaSpelling = (operands, instruction) => {
  const { signed, bits } = operandType(instruction);
  return call(`__${signed ? "" : "u"}mul${bits === 64 ? "64" : ""}hi`, ...operands);
};

/** An intrinsic on 32 bits, with `ll` after its name for 64. */
export function bitIntrinsic(name: string, gives: "int" | "unsigned"): CudaSpelling {
  return ([value], instruction, context) => {
    const type = operandType(instruction);
    const spelled = call(type.bits === 64 ? `${name}ll` : name, value);
    const given = gives === "int" ? i32 : intType(type.bits, false);
    return given === type ? spelled : cast(context, type, spelled);
  };
}

export const countTrailingZeros: CudaSpelling = ([value], instruction, context) => {
  const type = operandType(instruction);
  const suffix = type.bits === 64 ? "ll" : "";
  return cast(context, type, call(`__clz${suffix}`, call(`__brev${suffix}`, value)));
};

export const findLsb: CudaSpelling = ([value], instruction, context) => {
  const type = operandType(instruction);
  const position = call(type.bits === 64 ? "__ffsll" : "__ffs", value);
  return cast(context, type, infix(position, "-", atom("1")));
};

/** A helper that is one PTX instruction on 32-bit registers. */
function wordInstruction(context: Context, type: Type, opcode: string, inputs: string[]): string {
  const result = context.types.name(type);
  const names = inputs.map((input) => input.split(" ")[1]);
  const places = ["%0", ...names.map((_, index) => `%${index + 1}`)].join(", ");
  return helper(
    context,
    `${result} hd_${opcode.split(".")[0]}(${inputs.join(", ")})`,
    `${result} r;`,
    `asm("${opcode} ${places};" : "=r"(r) : ${names.map((name) => `"r"(${name})`).join(", ")});`,
    "return r;",
  );
}

export const findMsb: CudaSpelling = ([value], instruction, context) => {
  const type = operandType(instruction);
  const [opcode, input] = type.signed ? ["bfind.s32", "int a"] : ["bfind.u32", "unsigned a"];
  return call(wordInstruction(context, type, opcode, [input]), value);
};

export const extractBits: CudaSpelling = ([value, offset, count], instruction, context) => {
  const [type, { args }] = [operandType(instruction), instruction];
  const width = args[2]!.kind === "scalar" ? Number(args[2]!.value) : 0;
  // Cards since Volta emulate `bfe`, so a shift and a mask is at least as quick.
  if (!type.signed && width > 0 && width < 32) {
    const mask = atom(`0x${(2 ** width - 1).toString(16)}u`);
    return infix(infix(value, ">>", plain(args[1]!, offset)), "&", mask);
  }
  const inputs = [`${context.types.name(type)} a`, "unsigned offset", "unsigned count"];
  const name = wordInstruction(context, type, type.signed ? "bfe.s32" : "bfe.u32", inputs);
  return call(name, value, offset, count);
};

export const insertBits: CudaSpelling = ([value, field, offset, count], { result }, context) => {
  const type = context.types.name(result.type);
  const inputs = [`${type} field`, `${type} a`, "unsigned offset", "unsigned count"];
  return call(
    wordInstruction(context, result.type, "bfi.b32", inputs),
    field,
    value,
    offset,
    count,
  );
};

export const packedDot: CudaSpelling = ([left, right], { result: { type } }, context) => {
  if (type === u32) return call("__dp4a", left, right, atom("0u"));
  return call("__dp4a", cast(context, i32, left), cast(context, i32, right), atom("0"));
};

export function frexp(part: "fraction" | "exponent"): CudaSpelling {
  return ([value], instruction, context) => {
    const type = context.types.name(operandType(instruction));
    const split = `frexp${type === "float" ? "f" : ""}(a, &exponent);`;
    const body = part === "fraction" ? [`return ${split}`] : [split, "return exponent;"];
    const signature = `${part === "fraction" ? type : "int"} hd_${part}(${type} a)`;
    return call(helper(context, signature, "int exponent;", ...body), value);
  };
}

export const quantizeToF16: CudaSpelling = ([value], _, context) => {
  const rounded = halfToFloat(context, toHalf(context, f32, atom("a")));
  const name = helper(
    context,
    "float hd_quantize(float a)",
    `const float r = ${rounded.text};`,
    "return fabsf(r) < 0x1p-14f ? copysignf(0.0f, r) : r;",
  );
  return call(name, value);
};

/** The conversions from float for which the hardware saturates and gives 0 for a NaN. */
export function saturatesByItself({ args, result }: Instruction): boolean {
  return args[0]!.type.size <= 4 && result.type.size === 4;
}

export const convert: CudaSpelling = ([value], instruction, context) => {
  const [from, to] = [operandType(instruction), instruction.result.type as ScalarType];
  if (from === to) return value;
  if (to === f16) return toHalf(context, from, value);
  const source = from === f16 ? halfToFloat(context, value) : value;
  if (from === f16 && to === f32) return source;
  if (to === bool) return compare(source, "!=", atom("0"), false);
  if (from.family === "float" && to.family === "int" && !instruction.attributes.unchecked) {
    return call(to.signed ? "__float2int_rz" : "__float2uint_rz", source);
  }
  return cast(context, to, source);
};

const BIT_CASTS: Readonly<Record<string, string>> = {
  "f32 i32": "__float_as_int",
  "f32 u32": "__float_as_uint",
  "i32 f32": "__int_as_float",
  "u32 f32": "__uint_as_float",
  "f64 i64": "__double_as_longlong",
  "i64 f64": "__longlong_as_double",
};

export const bitcast: CudaSpelling = ([value], { args, result }, context): Expression => {
  const [from, to] = [args[0]!.type, result.type];
  if (from.kind === "scalar" && to.kind === "scalar") {
    const intrinsic = BIT_CASTS[`${from.name} ${to.name}`];
    if (intrinsic) return call(intrinsic, value);
    if (from.family === "int" && to.family === "int") return cast(context, to, value);
    if (from === f16 && to.name === "u16") return postfix(value, ".bits");
  }
  const name = helper(
    context,
    "template <typename To, typename From> To bit_cast(From from)",
    "To to;",
    "memcpy(&to, &from, sizeof(To));",
    "return to;",
  );
  return call(`${name}<${context.types.name(to)}>`, value);
};
