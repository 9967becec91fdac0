/** Facts about a module that passes and writers require and establish. `verify` checks them. */
import type { Instruction, Module } from "./module.js";

export interface Property {
  readonly name: string;
  /** Gives a test that every instruction of this module must pass. */
  check(module: Module): (instruction: Instruction) => boolean;
}

/** A property that can be told from each instruction by itself. */
export function everyInstruction(
  name: string,
  holds: (instruction: Instruction) => boolean,
): Property {
  return { name, check: () => holds };
}

/** The entry point is the only function. */
export const INLINED = everyInstruction("inlined", ({ op }) => op !== "call");

export const SPECIALIZED = everyInstruction("specialized", ({ args }) => {
  return args.every((arg) => arg.kind !== "override");
});
