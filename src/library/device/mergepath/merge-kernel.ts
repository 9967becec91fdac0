/** Merges two whole inputs, a tile to a workgroup. */
import { kernel, read, readWrite, u32 } from "../../../kernel/language/index.js";
import { groupIndex } from "../../common/extent.js";
import { cached } from "../../common/kernel-cache.js";
import { mergeTile } from "./merge-tile.js";
import { columnsOf, type MergeVariant } from "./tile.js";

export const mergeKernel = /* @__PURE__ */ cached((variant: MergeVariant) => {
  const [keyType, valueType = u32] = variant.types;
  const args = {
    aKeys: read(keyType!),
    aValues: read(valueType),
    bKeys: read(keyType!),
    bValues: read(valueType),
    outKeys: readWrite(keyType!),
    outValues: readWrite(valueType),
    aLength: u32,
    bLength: u32,
  };
  const { threads: workgroupSize, subgroupSize } = variant;
  const uses = { columnsOf, groupIndex, mergeTile, variant };
  return kernel(
    { name: "merge", workgroupSize, subgroupSize, args, uses, unchecked: true },
    (t, args, { columnsOf, groupIndex, mergeTile, variant }) => {
      const diagonal = groupIndex() * t.localCount * variant.each;
      if (diagonal >= args.aLength + args.bLength) return;
      const a = columnsOf([args.aKeys, args.aValues], variant);
      const b = columnsOf([args.bKeys, args.bValues], variant);
      const output = columnsOf([args.outKeys, args.outValues], variant);
      mergeTile(
        {
          a: { keys: a.keys, start: 0, end: args.aLength },
          b: { keys: b.keys, start: 0, end: args.bLength },
          diagonal,
          load: (fromA, at) => (fromA ? a.load(at) : b.load(at)),
          store: (at, item) => output.store(diagonal + at, item),
        },
        variant,
      );
    },
  );
});
