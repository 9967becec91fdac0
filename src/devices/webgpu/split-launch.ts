/** Cuts a grid that is past the device's limits into several dispatches. */

import type { Dimensions } from "../driver.js";

export interface GridPart {
  readonly offset: Dimensions;
  readonly groups: Dimensions;
}

/** The dispatches that cover `groups`, none of them past `limits`. */
export function splitLaunch(groups: Dimensions, limits: Dimensions): GridPart[] {
  const parts: GridPart[] = [];
  const fitting = (start: number, axis: number): number =>
    Math.min(limits[axis]!, groups[axis]! - start);
  for (let z = 0; z < groups[2]; z += limits[2]) {
    for (let y = 0; y < groups[1]; y += limits[1]) {
      for (let x = 0; x < groups[0]; x += limits[0]) {
        parts.push({ offset: [x, y, z], groups: [fitting(x, 0), fitting(y, 1), fitting(z, 2)] });
      }
    }
  }
  return parts;
}
