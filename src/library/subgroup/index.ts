/** Device functions that all lanes of a subgroup call together. */
export { subgroupCount as count } from "./ballot.js";
export { subgroupReduce as reduce, subgroupScan as scan } from "./scan.js";
export { subgroupSort as sort } from "./sort.js";
