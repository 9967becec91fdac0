/** The reference interpreter. It runs the IR exactly as it is given, with no optimiser. */
export { openSim, type SimDriver, type SimOptions } from "./driver.js";
export { type InterpretOptions, interpret } from "./interpret.js";
