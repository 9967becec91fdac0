/** Spellings of ops on the bits of an integer. */
import { i32, intType, type Type } from "../../ir/types.js";
import { atom, call, infix } from "../text/expression.js";
import { plain } from "../text/literals.js";
import { operandLane } from "../text/spellings.js";
import type { Context, CudaSpelling } from "./context.js";

/** An intrinsic on 32 bits, with `ll` after its name for 64. */
export function bitIntrinsic(name: string, gives: "int" | "unsigned"): CudaSpelling {
  return ([value], instruction, context) => {
    const type = operandLane(instruction);
    const spelled = call(type.bits === 64 ? `${name}ll` : name, value);
    const given = gives === "int" ? i32 : intType(type.bits, false);
    return given === type ? spelled : context.cast(type, spelled);
  };
}

export const countTrailingZeros: CudaSpelling = ([value], instruction, context) => {
  const type = operandLane(instruction);
  const suffix = type.bits === 64 ? "ll" : "";
  return context.cast(type, call(`__clz${suffix}`, call(`__brev${suffix}`, value)));
};

export const findLsb: CudaSpelling = ([value], instruction, context) => {
  const type = operandLane(instruction);
  const position = call(type.bits === 64 ? "__ffsll" : "__ffs", value);
  return context.cast(type, infix(position, "-", atom("1")));
};

/** A helper that is one PTX instruction on 32-bit registers. */
function wordInstruction(context: Context, type: Type, opcode: string, inputs: string[]): string {
  const result = context.types.name(type);
  const names = inputs.map((input) => input.split(" ")[1]);
  const places = ["%0", ...names.map((_, index) => `%${index + 1}`)].join(", ");
  return context.helper(
    `${result} hd_${opcode.split(".")[0]}(${inputs.join(", ")})`,
    `${result} r;`,
    `asm("${opcode} ${places};" : "=r"(r) : ${names.map((name) => `"r"(${name})`).join(", ")});`,
    "return r;",
  );
}

export const findMsb: CudaSpelling = ([value], instruction, context) => {
  const type = operandLane(instruction);
  const [opcode, input] = type.signed ? ["bfind.s32", "int a"] : ["bfind.u32", "unsigned a"];
  return call(wordInstruction(context, type, opcode, [input]), value);
};

export const extractBits: CudaSpelling = ([value, offset, count], instruction, context) => {
  const [type, { args }] = [operandLane(instruction), instruction];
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
  const name = wordInstruction(context, result.type, "bfi.b32", inputs);
  return call(name, field, value, offset, count);
};
