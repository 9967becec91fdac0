/**
 * Most OpenCL devices have no subgroups, so they are emulated wherever the whole workgroup reaches
 * each subgroup op together. Any other kernel keeps its ops, for the Khronos extensions.
 */
import type { Module } from "../../ir/module.js";
import { INLINED } from "../../ir/properties.js";
import { someInstruction } from "../../ir/rewrite.js";
import { analyzeUniformity } from "../analysis/uniformity.js";
import { emulateSubgroups } from "../lower/subgroups/emulate-subgroups.js";
import { fixSubgroupSize } from "../lower/subgroups/fix-subgroup-size.js";
import { isSubgroupBarrier, isSubgroupOp } from "../lower/subgroups/subgroup-shuffles.js";
import type { Pass } from "../pass.js";

const USUAL_SIZE = 32;

export function chooseSubgroups(wanted: number | undefined): Pass {
  const run = (module: Module): void => {
    if (wanted === 1 || !diverges(module)) {
      emulateSubgroups(wanted ?? USUAL_SIZE).run(module);
    } else if (wanted) {
      fixSubgroupSize(wanted).run(module);
      module.subgroupSize = wanted;
    }
  };
  return { name: "choose-subgroups", requires: [INLINED], run };
}

function diverges(module: Module): boolean {
  let uniformity: ReturnType<typeof analyzeUniformity> | undefined;
  return someInstruction(module.entry.region, (found) => {
    if (!isSubgroupOp(found) && !isSubgroupBarrier(found)) return false;
    uniformity ??= analyzeUniformity(module);
    return uniformity.at(found) !== "workgroup";
  });
}
