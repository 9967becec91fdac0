import type { Module } from "../../../ir/module.js";
import { walkModule } from "../../../ir/rewrite.js";
import type { Pass } from "../../pass.js";

/** A cluster as wide as the subgroup, or wider, is the subgroup. SPIR-V leaves wider undefined. */
export function fitClusters(subgroupSize: number): Pass {
  const run = (module: Module): void => {
    walkModule(module, (instruction) => {
      const { attributes } = instruction;
      if (attributes.cluster === undefined || attributes.cluster < subgroupSize) return;
      instruction.attributes = { ...attributes, cluster: undefined };
    });
  };
  return { name: "fit-clusters", run };
}
