import { readSlot, type Scalar } from "../../../src/values/scalars.js";
import type { Series } from "../../common/messages.js";

export function cellsOf({
  bytes,
  stride,
  columns,
}: Series): (row: number, column: number) => Scalar {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  return (row, column) => {
    const { type, offset } = columns[column]!;
    return readSlot(view, { type, offset: row * stride + offset });
  };
}

/** The least and greatest finite values of a column in some rows, or nothing if it has none. */
export function rangeOf(
  cell: ReturnType<typeof cellsOf>,
  column: number,
  [start, end]: readonly [number, number],
): [number, number] | undefined {
  let [low, high] = [Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY];
  for (let row = start; row < end; row++) {
    const value = Number(cell(row, column));
    if (!Number.isFinite(value)) continue;
    low = Math.min(low, value);
    high = Math.max(high, value);
  }
  return low <= high ? [low, high] : undefined;
}
