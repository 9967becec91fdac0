/** The reference interpreter. It runs the IR exactly as it is given, with no optimiser. */
export { openSim } from "./driver.js";
