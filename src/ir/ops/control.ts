/**
 * Structured control flow. A construct runs its regions; its results are the operands of the `exit`
 * that leaves it. Nothing falls off the end of a region or through to the next one.
 */
import { defineOps } from "./row.js";

export const CONTROL_OPS = defineOps({
  /** Runs its one region once. It is there to be left early. */
  block: { effect: "construct" },
  /** Takes a bool, and runs its first region or else its second. */
  if: { effect: "construct" },
  /** Takes an integer, and runs the region that `cases` lists it for, or else the last. */
  switch: { effect: "construct", required: ["cases"] },
  /**
   * Runs its one region, with its operands as the parameters. There is no continuing region: a
   * source's early `continue` leaves a `block`, and the code after that block ends the iteration.
   */
  loop: { effect: "construct", optional: ["unroll"] },
  call: { effect: "construct" },

  /** Leaves `target`, which may be any construct around it. */
  exit: { effect: "terminator" },
  /** Starts the next iteration of `target`, any loop around it, setting all parameters at once. */
  continue: { effect: "terminator" },
  return: { effect: "terminator" },
  /** Reaching it is undefined. Targets and the interpreter may treat it as a return. */
  unreachable: { effect: "terminator" },
});
