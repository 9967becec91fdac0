import type { Attributes } from "../../ir/attributes.js";
import type { Builder } from "../../ir/builder.js";
import type { Value } from "../../ir/module.js";
import type { OpName } from "../../ir/ops/table.js";
import { arrayOf, matrixOf } from "../../ir/types.js";

/**
 * Applies `apply` to scalars and vectors as they are, to matrices column by column, and to wide
 * vectors lane by lane. The operands all have one shape.
 */
export function mapLanes(
  b: Builder,
  args: readonly Value[],
  apply: (args: Value[]) => Value,
): Value {
  const { type } = args[0]!;
  if (type.kind !== "array" && type.kind !== "matrix") return apply([...args]);
  const parts = Array.from({ length: type.length! }, (_, at) => {
    return apply(args.map((arg) => b.extract(arg, at)));
  });
  const wholeOf = type.kind === "array" ? arrayOf : matrixOf;
  return b.construct(wholeOf(parts[0]!.type, parts.length), parts);
}

export function lanewiseOp(
  b: Builder,
  op: OpName,
  args: readonly Value[],
  attributes?: Attributes,
): Value {
  return mapLanes(b, args, (parts) => b.op(op, parts, attributes));
}

/** Repeats each scalar among `args` to the length of any vector among them. */
export function spreadScalars(b: Builder, args: readonly Value[]): Value[] {
  const shape = (args.find(({ type }) => type.kind === "vector") ?? args[0]!).type;
  return args.map((arg) => (arg.type.kind === "scalar" ? b.splat(arg, shape) : arg));
}
