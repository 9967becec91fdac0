import { type Attributes, NO_ATTRIBUTES } from "../../../ir/attributes.js";
import type { Value } from "../../../ir/module.js";
import type { OpName } from "../../../ir/ops/table.js";
import type { Operation, Reading } from "../operation.js";

/** For an instruction that is one op on all its operands. */
export function direct(
  op: OpName,
  reading: Reading,
  attributes: Attributes = NO_ATTRIBUTES,
): (operation: Operation) => Value {
  return (it: Operation): Value => it.b.op(op, it.all(reading), attributes);
}
