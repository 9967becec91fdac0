/** Rewrites the instructions that WGSL has an op for, but not on their types. */

import type { Instruction, Module } from "../../ir/module.js";
import { OPS } from "../../ir/ops/table.js";
import { rewrite, someInstruction } from "../../ir/rewrite.js";
import { isAggregate } from "../../ir/types.js";
import type { Pass } from "../pass.js";
import { exchangeBoolsAsWords } from "./subgroups.js";

function mayNotFit({ op, result }: Instruction): boolean {
  return op === "select" ? isAggregate(result.type) : OPS[op].effect === "convergent";
}

export const fitOperands: Pass = {
  name: "fit-operands",
  run(module: Module): void {
    if (!someInstruction(module.entry.region, mayNotFit)) return;
    rewrite(module.entry.region, (instruction, b) => {
      const { op, args, result } = instruction;
      if (op !== "select" || !isAggregate(result.type)) return exchangeBoolsAsWords(b, instruction);
      return b.if(
        args[0]!,
        [result.type],
        () => [args[1]!],
        () => [args[2]!],
      );
    });
  },
};
