import { HeddleError } from "../../ir/error.js";
import { SUBGROUP_SIZES } from "../../ir/limits.js";

export const USUAL_SUBGROUP_SIZE = 32;

export function checkSubgroupSize(size: number = USUAL_SUBGROUP_SIZE): number {
  if (SUBGROUP_SIZES.includes(size)) return size;
  throw new HeddleError("argument", `the sim device has no subgroups of ${size} lanes`, {
    hint: "use a power of two from 1 to 128",
  });
}
