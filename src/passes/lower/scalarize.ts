import type { Instruction, Module } from "../../ir/module.js";
import { OPS } from "../../ir/ops/table.js";
import { rewriteModule } from "../../ir/rewrite.js";
import type { Pass } from "../pass.js";

/** Turns the chosen lanewise instructions on vectors into one instruction for each lane. */
export function scalarize(shouldSplit: (instruction: Instruction) => boolean): Pass {
  return {
    name: "scalarize",
    run(module: Module): void {
      rewriteModule(module, (instruction, b) => {
        const { op, args, attributes } = instruction;
        if (!OPS[op].lanewise) return undefined;
        const { type } = instruction.result;
        if (type.kind !== "vector" || !shouldSplit(instruction)) return undefined;
        return b.generate(type, (lane) => {
          const lanes = args.map((arg) =>
            arg.type.kind === "vector" ? b.extract(arg, lane) : arg,
          );
          return b.op(op, lanes, attributes, type.element);
        });
      });
    },
  };
}
