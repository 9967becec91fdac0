import { fitClusters } from "../lower/subgroups/fit-clusters.js";
import { type NarrowingOptions, narrowSubgroups } from "../lower/subgroups/narrow-subgroups.js";
import type { Pass } from "../pass.js";

/** Readies subgroups for Vulkan, in SPIR-V or in GLSL, if both sizes are known. */
export function fitSubgroups(
  native: number | undefined,
  wanted: number | undefined,
  options: NarrowingOptions,
): Pass[] {
  return wanted && native ? [fitClusters(wanted), narrowSubgroups(native, wanted, options)] : [];
}
