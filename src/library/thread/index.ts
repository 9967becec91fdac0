/** Device functions on the values in one invocation's registers. */
export { threadReduce as reduce, threadScan as scan } from "./scan.js";
