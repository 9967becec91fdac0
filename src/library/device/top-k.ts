import type { DeviceBuffer } from "../../devices/buffer.js";
import type { Device } from "../../devices/device.js";
import { kernel, read, readWrite, u32 } from "../../kernel/language/index.js";
import { withCall } from "../common/call.js";
import { checkOptions, checkWhole } from "../common/checks.js";
import { groupIndex } from "../common/extent.js";
import { cached } from "../common/kernel-cache.js";
import { wordTypeOf } from "../common/keys.js";
import { type Data, type ElementType, type TypedArray, typeNamed } from "../common/types.js";
import { LEAST_ROW_TO_SELECT } from "../tuning/radix.js";
import { type Selection, select } from "./radix/select.js";
import {
  checkApart,
  type OrderOptions,
  partsOfOut,
  runsOf,
  SORT_OPTIONS,
  type SortAlgorithmName,
} from "./sort-options.js";
import { queueSort } from "./sort-plan.js";

export interface TopKOptions<K extends TypedArray = TypedArray>
  extends Pick<OrderOptions<K>, "rowLength" | "algorithm" | "type"> {
  /** True by default, for the greatest keys, NaNs first. False gives the least. */
  readonly descending?: boolean | undefined;
  readonly out?:
    | { readonly keys?: DeviceBuffer<K>; readonly indices?: DeviceBuffer<Uint32Array> }
    | undefined;
}

const THREADS = 128;

const takeKernel = /* @__PURE__ */ cached((name: ElementType) =>
  kernel(
    {
      name: "take_first",
      workgroupSize: THREADS,
      args: {
        ...{ keys: read(typeNamed(name)), outKeys: readWrite(typeNamed(name)) },
        ...{ order: read(u32), outIndices: readWrite(u32), rowLength: u32, k: u32, length: u32 },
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

/** Gives the first `k` keys of each row in sorted order, the greatest by default, and their indices. */
export function topK<K extends TypedArray>(
  device: Device,
  keys: DeviceBuffer<K>,
  k: number,
  options?: TopKOptions<K>,
): Promise<{ keys: DeviceBuffer<K>; indices: DeviceBuffer<Uint32Array> }>;
export function topK<K extends TypedArray>(
  device: Device,
  keys: K,
  k: number,
  options?: Omit<TopKOptions<K>, "out">,
): Promise<{ keys: K; indices: Uint32Array }>;
export function topK(
  device: Device,
  given: Data,
  k: number,
  options: TopKOptions = {},
): Promise<{ keys: Data; indices: Data }> {
  return withCall("topK", device, async (call) => {
    const { descending, rowLength: rows, algorithm, type, out } = SORT_OPTIONS;
    checkOptions(call.name, options, { descending, rowLength: rows, algorithm, type, out });
    const keys = call.input("keys", given, options.type);
    const extent = { capacity: keys.length };
    const runs = runsOf(call, options, extent);
    const rowLength = options.rowLength ?? keys.length;
    checkWhole(call.name, "k", k, 0, rowLength);
    const length = k === 0 ? 0 : (keys.length / rowLength) * k;
    const parts = partsOfOut(call, options.out, "indices");
    const outKeys = call.output("out.keys", parts[0], keys.type, length);
    const outIndices = call.output("out.indices", parts[1], "u32", length);
    checkApart(call, "out.keys", outKeys, { keys, "out.indices": outIndices });
    checkApart(call, "out.indices", outIndices, { keys });

    const selection = { call, keys, extent, runs, rowLength, k, outKeys, outIndices };
    const queue = rowLength < LEAST_ROW_TO_SELECT ? sortThenTake : selectThenSort;
    if (length > 0) {
      await queue({ ...selection, descending: options.descending ?? true }, options.algorithm);
    }
    const results = [call.result(outKeys, length), call.result(outIndices, length)] as const;
    const [topKeys, indices] = await Promise.all(results);
    return { keys: topKeys, indices };
  });
}
