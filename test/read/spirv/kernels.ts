/** Small kernels for the reader's tests, and a way to run them. */

import { HeddleError } from "../../../src/ir/error.js";
import type { Instruction, Module } from "../../../src/ir/module.js";
import { walkModule } from "../../../src/ir/rewrite.js";
import { readSpirv, type SpirvOptions } from "../../../src/read/spirv/index.js";
import { glslang } from "../../spirv/tools.js";
import { interpret } from "../../support/interpret.js";

interface Parts {
  readonly modes?: string;
  readonly decorations?: string;
  readonly declarations?: string;
  readonly body?: string;
  readonly functions?: string;
}

const CELLS = Array.from({ length: 16 }, (_, index) => index);

/**
 * Assembly with one buffer of words. `%uN` is the constant N, `%pN` points to word N, and `%xN` is
 * what that word held at the start.
 */
export function assembly({ modes, decorations, declarations, body, functions }: Parts) {
  return `OpCapability Shader
    %std = OpExtInstImport "GLSL.std.450"
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main"
    ${modes ?? "OpExecutionMode %main LocalSize 1 1 1"}
    OpDecorate %words ArrayStride 4
    OpDecorate %ptr ArrayStride 4
    OpDecorate %Data Block
    OpMemberDecorate %Data 0 Offset 0
    OpDecorate %data DescriptorSet 0
    OpDecorate %data Binding 0
    ${decorations ?? ""}
    %void = OpTypeVoid
    %action = OpTypeFunction %void
    %bool = OpTypeBool
    %uint = OpTypeInt 32 0
    %int = OpTypeInt 32 1
    %float = OpTypeFloat 32
    %words = OpTypeRuntimeArray %uint
    %Data = OpTypeStruct %words
    %DataPtr = OpTypePointer StorageBuffer %Data
    %ptr = OpTypePointer StorageBuffer %uint
    %data = OpVariable %DataPtr StorageBuffer
    ${CELLS.map((n) => `%u${n} = OpConstant %uint ${n}`).join("\n")}
    ${declarations ?? ""}
    %main = OpFunction %void None %action
    %entry = OpLabel
    ${CELLS.map((n) => `%p${n} = OpAccessChain %ptr %data %u0 %u${n}`).join("\n")}
    ${CELLS.map((n) => `%x${n} = OpLoad %uint %p${n}`).join("\n")}
    ${body ?? ""}
    OpReturn
    OpFunctionEnd
    ${functions ?? ""}`;
}

export function read(input: string | Uint8Array, options: Partial<SpirvOptions> = {}) {
  return readSpirv(input, { name: "kernel", ...options }).module;
}

export function readGlsl(source: string, options: Partial<SpirvOptions> = {}) {
  return read(glslang(`#version 460\n${source}`).bytes, options);
}

/** The buffer's words afterwards, as signed integers. */
export function run(module: Module, input: readonly number[] = [], subgroupSize?: number) {
  const words = new Int32Array(Math.max(CELLS.length, input.length));
  words.set(input);
  interpret(module, { buffers: [words], subgroupSize });
  return [...words];
}

export function bitsOf(value: number) {
  return new Int32Array(Float32Array.of(value).buffer)[0]!;
}

export function instructionsOf(module: Module, op: string) {
  const found: Instruction[] = [];
  walkModule(module, (instruction) => {
    if (instruction.op === op) found.push(instruction);
  });
  return found;
}

export function errorOf(action: () => unknown) {
  try {
    action();
  } catch (error) {
    if (error instanceof HeddleError) return error;
    throw error;
  }
  throw new Error("it was accepted");
}
