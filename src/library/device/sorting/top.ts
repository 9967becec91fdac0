/** The two ways to find each row's first `k` keys: sort them all, or select before sorting. */
import { kernel, read, readWrite, u32 } from "../../../kernel/language/index.js";
import { groupIndex } from "../../common/extent.js";
import { cached } from "../../common/kernel-cache.js";
import { wordTypeOf } from "../../common/keys.js";
import { type ElementType, typeNamed } from "../../common/types.js";
import { LEAST_ROW_TO_SELECT } from "../../tuning/crossovers.js";
import { type Selection, select } from "../radix/select.js";
import { runsOf, type SortAlgorithmName } from "./options.js";
import { queueSort } from "./plan.js";

const THREADS = 128;

const takeKernel = /* @__PURE__ */ cached((name: ElementType) =>
  kernel(
    {
      name: "take_first",
      workgroupSize: THREADS,
      args: {
        keys: read(typeNamed(name)),
        outKeys: readWrite(typeNamed(name)),
        order: read(u32),
        outIndices: readWrite(u32),
        rowLength: u32,
        k: u32,
        length: u32,
      },
      uses: { groupIndex, word: wordTypeOf(name) },
      unchecked: true,
    },
    (t, args, { groupIndex, word }) => {
      const at = groupIndex() * t.localCount + t.localIndex;
      if (at >= args.length) return;
      const rowStart = t.idiv(at, args.k) * args.rowLength;
      const index = args.order[rowStart + (at % args.k)]!;
      args.outIndices[at] = index;
      t.view(args.outKeys, word)[at] = t.view(args.keys, word)[rowStart + index]!;
    },
  ),
);

const PLAIN_ORDER = { before: undefined, bits: undefined };

async function sortThenTake(selection: Selection, algorithm?: SortAlgorithmName): Promise<void> {
  const { call, keys, extent, rowLength, k, outKeys, outIndices } = selection;
  const order = call.output("order", undefined, "u32", extent.capacity);
  const sorted = call.output("sorted", undefined, keys.type, extent.capacity);
  const outputs = { outKeys: sorted, outValues: order };
  await queueSort({ ...selection, ...PLAIN_ORDER, values: "indices", ...outputs }, algorithm);
  const length = (extent.capacity / rowLength) * k;
  const args = { keys, order, outKeys, outIndices, rowLength, k, length };
  await call.run(takeKernel(keys.type), args, Math.ceil(length / THREADS));
}

async function selectThenSort(selection: Selection, algorithm?: SortAlgorithmName): Promise<void> {
  const { call, descending, rowLength, k, outKeys, outIndices } = selection;
  await select(selection);
  const extent = { capacity: (selection.extent.capacity / rowLength) * k };
  const runs = runsOf(call, { rowLength: k }, extent);
  const inPlace = { keys: outKeys, values: outIndices, outKeys, outValues: outIndices };
  await queueSort({ call, descending, extent, runs, ...PLAIN_ORDER, ...inPlace }, algorithm);
}

export function queueTop(selection: Selection, algorithm?: SortAlgorithmName): Promise<void> {
  const queue = selection.rowLength < LEAST_ROW_TO_SELECT ? sortThenTake : selectThenSort;
  return queue(selection, algorithm);
}
