/** Device functions that all invocations of a workgroup call together. */
export { rank, workgroupReduce as reduce, workgroupScan as scan } from "./scan.js";
export { workgroupSort as sort } from "./sort.js";
