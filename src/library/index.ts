/** The library's public names. */
export { releaseScratch } from "./common/scratch.js";
export { type CompactOptions, compact } from "./device/compact.js";
export { type ReduceOptions, reduce } from "./device/reduce.js";
export { type ScanOptions, scan } from "./device/scan.js";
export * as subgroup from "./subgroup/index.js";
export * as thread from "./thread/index.js";
export * as workgroup from "./workgroup/index.js";
