/** Atomic updates that a target lacks, as compare-exchange loops on an integer cell. */
import type { Attributes } from "../../../ir/attributes.js";
import type { Builder } from "../../../ir/builder.js";
import type { Value } from "../../../ir/module.js";
import type { OpName } from "../../../ir/ops/table.js";
import { isFloat, pointeeOf, type Type } from "../../../ir/types.js";

/** Does an atomic on a value of `type` that lies in `cell`, an integer of the same width. */
export function atomicOnBits(
  b: Builder,
  op: OpName,
  cell: Value,
  operands: readonly Value[],
  attributes: Attributes,
  type: Type,
): Value[] {
  const bits = pointeeOf(cell.type);
  const ordered = op === "atomic.min" || op === "atomic.max";
  if (type === bits || !(ordered || (op === "atomic.add" && isFloat(type)))) {
    const args = [cell, ...operands.map((operand) => b.bitcast(operand, bits))];
    return b.emit(op, args, attributes).results.map((result) => b.bitcast(result, type));
  }
  const first = b.op("atomic.load", [cell], { scope: attributes.scope, order: "relaxed" });
  const [before] = b.loop([first], [bits], ([expected], loop) => {
    expected!.name = "expected";
    const combine = op.slice("atomic.".length) as OpName;
    const updated = b.op(combine, [b.bitcast(expected!, type), operands[0]!]);
    const found = b.op(
      "atomic.compareExchange",
      [cell, expected!, b.bitcast(updated, bits)],
      attributes,
    );
    // Comparing bits, not floats, lets the loop end on a NaN.
    b.if(b.eq(found, expected!), [], () => b.exit(loop, [found]));
    return [found];
  });
  return [b.bitcast(before!, type)];
}
