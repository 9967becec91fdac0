import type { Builder } from "../../ir/builder.js";
import type { Value } from "../../ir/module.js";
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
  return b.construct(
    (type.kind === "array" ? arrayOf : matrixOf)(parts[0]!.type, parts.length),
    parts,
  );
}
