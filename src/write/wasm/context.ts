/** What the code for an instruction may call on. */
import type { Instruction, Value } from "../../ir/module.js";
import { refuse } from "../refuse.js";
import type { Addresses } from "./addresses.js";
import type { Analysis } from "./analysis.js";
import type { Code } from "./code.js";
import type { Gang } from "./gang.js";
import type { PrintFormat } from "./print.js";
import type { Values } from "./values.js";

export interface Context {
  readonly gang: Gang;
  readonly analysis: Analysis;
  readonly values: Values;
  readonly addresses: Addresses;
  readonly uses: ReadonlyMap<Value, number>;
  readonly firstLane: Code;
  readonly groupId: readonly Code[];
  readonly prints: PrintFormat[];
}

/** IR text can hold an op that only the lowering for another target makes. */
export function refuseOp(instruction: Instruction): never {
  return refuse(instruction, `the cpu device has no way to run ${instruction.op}`);
}
