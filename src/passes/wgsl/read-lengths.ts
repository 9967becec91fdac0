/**
 * Works out `arrayLength` from a size that the host gives, since WebGPU binds only whole words. With
 * `always`, it does so even where rounding a size up to words cannot change the answer.
 */

import { Builder } from "../../ir/builder.js";
import type { Global } from "../../ir/module.js";
import { emptyRegion, type Instruction, type Module, rootOf, type Value } from "../../ir/module.js";
import { INLINED } from "../../ir/properties.js";
import { rewriteWhere } from "../../ir/rewrite.js";
import { type ArrayType, pointeeOf } from "../../ir/types.js";
import { offsetAlong, pathOf } from "../lower/memory/offsets.js";
import { PLAIN_POINTERS } from "../lower/pointers/plain.js";
import type { Pass } from "../pass.js";

export function readLengths(
  always: boolean,
  byteLength: (b: Builder, buffer: Global) => Value,
): Pass {
  const run = (module: Module): void => {
    const isLength = ({ op }: Instruction): boolean => op === "arrayLength";
    rewriteWhere(module.entry.region, isLength, ({ args }, b) => {
      const [array] = args as [Value];
      const { stride } = pointeeOf(array.type) as ArrayType;
      const scratch = new Builder(emptyRegion());
      const { bytes: start } = offsetAlong(scratch, pathOf(array).steps);
      if (!always && stride % 4 === 0 && start % 4 === 0) return undefined;
      const size = byteLength(b, rootOf(array) as Global);
      return b.div(start === 0 ? size : b.sub(b.max(size, start), start), stride);
    });
  };
  return { name: "read-lengths", requires: [INLINED, PLAIN_POINTERS], run };
}
