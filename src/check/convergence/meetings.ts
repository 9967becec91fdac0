import type { Instruction } from "../../ir/module.js";

interface Arrival {
  readonly barrier: Instruction;
  /** Of each loop around it. */
  readonly iterations: readonly number[];
}

/** Where the subgroups of one workgroup stand, for what they must all do together. */
export class Meetings {
  /** By subgroup: the barrier that it waits at. */
  readonly arrivals: (Arrival | undefined)[];
  /** By subgroup: how often each loop that holds a barrier has begun its body. */
  readonly iterations: Map<Instruction, number>[];
  /** For each operand that must be uniform: its value each time, and each invocation's times. */
  readonly operands = new Map<Instruction, { values: string[]; times: number[] }>();

  constructor(subgroups: number) {
    this.arrivals = Array(subgroups).fill(undefined);
    this.iterations = Array.from({ length: subgroups }, () => new Map());
  }
}
