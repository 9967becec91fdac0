/** Every target that `compile` offers. Each takes a module that it may change. */
import type { Module } from "../ir/module.js";
import { printModule } from "../ir/text/print.js";
import { optimizeWith } from "../passes/optimize.js";
import { runPasses } from "../passes/pass.js";
import { disassemble } from "../spirv/disassemble.js";
import { compileCuda } from "./cuda.js";
import { reflect } from "./reflect.js";
import type { Reflection } from "./reflection.js";
import { compileSpirv } from "./spirv.js";

interface Output<Code> {
  readonly code: Code;
  readonly reflection: Reflection;
}

function toSpirv(module: Module): Output<Uint8Array> {
  const { code, reflection } = compileSpirv(module);
  return { code: new Uint8Array(code.buffer, code.byteOffset, code.byteLength), reflection };
}

function toSpirvAssembly(module: Module): Output<string> {
  const { code, reflection } = compileSpirv(module);
  return { code: disassemble(code), reflection };
}

/** Spec constants stay live, so that the text can stand in for its source. */
function toIr(module: Module): Output<string> {
  const reflection = reflect(module);
  runPasses(module, optimizeWith({ keepSpec: true, keepLoops: true }));
  return { code: printModule(module), reflection };
}

export const TARGETS = {
  spirv: toSpirv,
  spvasm: toSpirvAssembly,
  cuda: (module: Module): Output<string> => compileCuda(module),
  ir: toIr,
};

export type Target = keyof typeof TARGETS;
export type TargetCode<To extends Target> = ReturnType<(typeof TARGETS)[To]>["code"];
