/** The rules by which std140, std430 and scalar layout place data in a buffer. */
import { alignUp } from "../../ir/types.js";

export type Packing = "std140" | "std430" | "scalar";

export interface Footprint {
  readonly size: number;
  readonly alignment: number;
}

export function vectorFootprint(packing: Packing, laneBytes: number, lanes: number): Footprint {
  const alignedLanes = packing === "scalar" ? 1 : lanes === 3 ? 4 : lanes;
  return { size: laneBytes * lanes, alignment: laneBytes * alignedLanes };
}

/** Of an array, matrix or struct whose strictest part has this alignment. */
export function aggregateAlignment(packing: Packing, alignment: number): number {
  return packing === "std140" ? alignUp(alignment, 16) : alignment;
}

/** For a matrix, the elements are its columns, or its rows if it is stored by rows. */
export function arrayFootprint(
  packing: Packing,
  element: Footprint,
  length: number,
): Footprint & { readonly stride: number } {
  const alignment = aggregateAlignment(packing, element.alignment);
  const stride = alignUp(element.size, alignment);
  // Scalar layout pads no last element.
  const padding = packing === "scalar" && length > 0 ? stride - element.size : 0;
  return { size: stride * length - padding, alignment, stride };
}
