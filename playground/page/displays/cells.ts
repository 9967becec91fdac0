import { readSlot, type Scalar, viewOf } from "../../../src/values/scalars.js";
import type { Series } from "../../common/messages.js";

type Cells = (row: number, column: number) => Scalar;

export function cellsOf({ bytes, stride, columns }: Series): Cells {
  const view = viewOf(bytes);
  return (row, column) => {
    const { type, offset } = columns[column]!;
    return readSlot(view, { type, offset: row * stride + offset });
  };
}

/** The least and greatest finite values of a column in some rows, or nothing if it has none. */
export function rangeOf(
  cell: Cells,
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
