import type { Builder } from "../../../ir/builder.js";
import type { Value } from "../../../ir/module.js";
import { u32 } from "../../../ir/types.js";

/** A u32 that is always 1, though no driver can know that when it compiles. */
export function runTimeOne(b: Builder): Value {
  const groups = b.extract(b.op("groupCount", []), 0);
  return b.op("min", [groups, b.constant(u32, 1)]);
}
