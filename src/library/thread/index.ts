/** Device functions on the values in one invocation's registers. */

export { mergePath, threadMerge as merge } from "./merge.js";
export { threadReduce as reduce, threadScan as scan } from "./scan.js";
export { threadSort as sort } from "./sort.js";
