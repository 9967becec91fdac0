/** Globals are immutable, so changing one means putting another in its place. */
import { type Constant, compositeConstant, constant, undefOf, zeroOf } from "../../ir/constants.js";
import type { Access, Global, Module } from "../../ir/module.js";
import { walk } from "../../ir/rewrite.js";
import {
  type ArrayType,
  buffersOf,
  type IndexedType,
  isSized,
  partOffset,
  pointerTo,
  type StructType,
  type Type,
  u32,
} from "../../ir/types.js";
import { wordsType } from "./memory/word-memory.js";

export function replaceGlobals(module: Module, replacements: ReadonlyMap<Global, Global>): void {
  module.globals = module.globals.map((global) => replacements.get(global) ?? global);
  walk(module.entry.region, ({ args }) => {
    for (let index = 0; index < args.length; index++) {
      const arg = args[index]!;
      if (arg.kind === "global") args[index] = replacements.get(arg) ?? arg;
    }
  });
}

/** Each group holds the globals that are views of the same bytes. */
export function groupByBinding(globals: readonly Global[]): Global[][] {
  const groups = new Map<unknown, Global[]>();
  for (const global of globals) {
    const { binding, type } = global;
    const several = type.pointee.kind === "buffers";
    const key = binding
      ? [binding.set, binding.binding, type.space, several].join()
      : type.space === "push"
        ? "push"
        : global;
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key)!.push(global);
  }
  return [...groups.values()];
}

/** What one buffer holds, where `type` may be an array of them. */
export function contentsOf(type: Type): Type {
  return type.kind === "buffers" ? type.element : type;
}

/** Another view of a group's bytes, which allows whatever any of them does. */
export function viewOf(group: readonly Global[], contents: Type, name = group[0]!.name): Global {
  const [first] = group as [Global];
  const { space, pointee } = first.type;
  const access: Access = group.every((global) => global.access === first.access)
    ? first.access
    : "readWrite";
  return {
    ...first,
    name,
    type: pointerTo(
      space,
      pointee.kind === "buffers" ? buffersOf(contents, pointee.length) : contents,
    ),
    access,
    coherent: group.some((global) => global.coherent) || undefined,
    volatile: group.some((global) => global.volatile) || undefined,
    restrict: undefined,
  };
}

/** The one global of 32-bit words that takes the place of a group. */
export function wordsGlobalOf(group: readonly Global[]): Global {
  const [{ type, initializer, restrict }] = group as [Global];
  const contents = group.map((global) => contentsOf(global.type.pointee));
  const bytes = contents.every(isSized) ? Math.max(...contents.map(({ size }) => size)) : undefined;
  const words = wordsType(type.space, bytes);
  return {
    ...viewOf(group, words),
    initializer: initializer && constantAsWords(initializer, words),
    restrict: group.length === 1 ? restrict : undefined,
  };
}

function constantAsWords(whole: Constant, type: ArrayType): Constant {
  if (whole.kind === "zero") return zeroOf(type);
  if (whole.kind === "undef") return undefOf(type);
  const words = new Uint32Array(type.length!);
  const write = (part: Constant, at: number): void => {
    if (part.kind === "composite") {
      part.parts.forEach((inner, index) => {
        write(inner, at + partOffset(part.type as IndexedType | StructType, index));
      });
    } else if (part.kind === "scalar") {
      words[at >> 2]! |= Number(BigInt.asUintN(32, part.bits << BigInt((at % 4) * 8)));
      if (part.type.size === 8) words[(at >> 2) + 1] = Number(part.bits >> 32n);
    }
  };
  write(whole, 0);
  return compositeConstant(
    type,
    Array.from(words, (word) => constant(u32, word)),
  );
}
