import { InternalError } from "../../ir/error.js";
import type { Instruction, Module } from "../../ir/module.js";
import type { Operands } from "../../ir/ops/row.js";
import { OPS } from "../../ir/ops/table.js";
import { rewriteModule } from "../../ir/rewrite.js";
import type { Pass } from "../pass.js";

/** Replaces the chosen instructions, and any that this makes, with their rows' expansions. */
export function expandOps(shouldExpand: (instruction: Instruction) => boolean): Pass {
  return {
    name: "expand-ops",
    run(module: Module): void {
      rewriteModule(
        module,
        (instruction, b) => {
          if (!shouldExpand(instruction)) return undefined;
          const { expand } = OPS[instruction.op];
          if (!expand) throw new InternalError(`${instruction.op} has no expansion`);
          return expand(b, instruction.args as unknown as Operands, instruction);
        },
        true,
      );
    },
  };
}
