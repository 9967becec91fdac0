import type { Global, Module } from "../../ir/module.js";
import { walk } from "../../ir/rewrite.js";

/** Globals are immutable, so changing one means putting another in all its places. */
export function replaceGlobals(module: Module, replacements: ReadonlyMap<Global, Global>): void {
  module.globals = module.globals.map((global) => replacements.get(global) ?? global);
  walk(module.entry.region, ({ args }) => {
    args.forEach((arg, index) => {
      if (arg.kind === "global") args[index] = replacements.get(arg) ?? arg;
    });
  });
}
