import type { Value } from "../../ir/module.js";
import { invalid } from "../common/errors.js";

/** A vector may have more lanes than the IR's, so it is a list of scalars. */
export type Lanes = readonly Value[];

/** Builds each lane from the same lane of every operand. */
export function zip(operands: readonly Lanes[], build: (lane: Value[]) => Value): Lanes {
  const lengths = operands.map(({ length }) => length);
  if (new Set(lengths).size > 1) throw invalid(`the operands have ${lengths.join(" and ")} lanes`);
  return operands[0]!.map((_, lane) => build(operands.map((lanes) => lanes[lane]!)));
}
