/** Gives every `element` an index of 32 bits. One that was out of range stays so. */
import { definitionOf, type Module, type Value } from "../../ir/module.js";
import { everyInstruction } from "../../ir/properties.js";
import { rewriteModule } from "../../ir/rewrite.js";
import { isInt, u32 } from "../../ir/types.js";
import type { Pass } from "../pass.js";

export const useWordIndices: Pass = {
  name: "use-word-indices",
  establishes: [
    everyInstruction(
      "word-indices",
      ({ op, args }) => op !== "element" || args[1]!.type.size === 4,
    ),
  ],
  run(module: Module): void {
    rewriteModule(module, ({ op, args, attributes }, b) => {
      const [pointer, index] = args as [Value, Value];
      if (op !== "element" || index.type.size === 4) return undefined;
      if (index.type.size < 4) return b.element(pointer, b.convert(index, u32), attributes);
      const source = definitionOf(index, "convert")?.args[0];
      const widened = source && isInt(source.type) && source.type.size === 4;
      const word = widened ? source : b.convert(b.min(b.asUnsigned(index), 2 ** 32 - 1), u32);
      return b.element(pointer, word, attributes);
    });
  },
};
