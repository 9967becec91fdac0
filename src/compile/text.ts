/** What the targets for GLSL, OpenCL C and MSL have in common. */
import type { Global, Module } from "../ir/module.js";
import { cse } from "../passes/cse.js";
import { type DefinedCases, defineEdgeCases } from "../passes/lower/guards/edge-cases.js";
import { resolvePointers } from "../passes/lower/pointers/resolve-pointers.js";
import { cleanUp, optimizeWith } from "../passes/optimize.js";
import type { Pass } from "../passes/pass.js";
import { reflect } from "./reflect.js";
import type { Feature, Reflection } from "./reflection.js";

export interface TextOptions {
  /** Leaves live the spec constants that size nothing. */
  readonly keepSpec?: boolean | undefined;
  /** The subgroup size that the kernel is to see, if not the one that it asks for itself. */
  readonly subgroupSize?: number | undefined;
}

export interface CompiledText {
  readonly code: string;
  readonly reflection: Reflection;
}

/** Leaves one function with plain pointers, and the loops that the source had. */
export function prepare({ keepSpec }: TextOptions): Pass[] {
  return [...optimizeWith({ keepLoops: true, keepSpec }), resolvePointers];
}

/**
 * `reduce` leaves only the ops that a writer spells. It runs three times, as its expansions may
 * need guards, and guards and folding may make ops that need expanding.
 */
export function guardAndReduce(reduce: readonly Pass[], defined: DefinedCases = {}): Pass[] {
  return [...reduce, defineEdgeCases(defined), ...reduce, ...cleanUp, ...reduce, cse];
}

/** The position of a global's binding in `reflection.buffers`. */
export function bufferIndexOf(
  { buffers }: Reflection,
  { binding }: Pick<Global, "binding">,
): number {
  return buffers.findIndex((at) => at.set === binding?.set && at.binding === binding.binding);
}

/** The source's reflection, with what the lowered module needs of a device. The writer supplies `own`. */
export function needsOf(lowered: Module, source: Reflection, own?: Feature): Reflection {
  const { subgroupSize: _, ...rest } = source;
  const { subgroupSize, workgroupBytes, features } = reflect(lowered);
  const needed = features.filter((feature) => feature !== own);
  return { ...rest, ...(subgroupSize ? { subgroupSize } : {}), workgroupBytes, features: needed };
}
