/** Where lanes go in each construct. The survey notes all that does not depend on shapes. */

import { type Instruction, type Region, terminatorOf } from "../../ir/module.js";
import { OPS } from "../../ir/ops/table.js";
import { type Level, WORKGROUP } from "./shapes.js";

/** The jumps of one kind to one construct. */
export interface Arrivals {
  /** Who is sure to arrive together. */
  level: Level;
  /** How often lanes can arrive in one execution: 0, 1, or more. */
  times: number;
}

export interface Flow {
  readonly exits: Arrivals;
  readonly continues: Arrivals;
  /** Present if jumps lead out past it: who is sure to take them together. */
  escapes: Level | undefined;
  /** It runs once for the workgroup, with loops over the gangs inside it. */
  outer: boolean;
  holdsBarrier: boolean;
  /** The region of an `if` that can run last with nobody waiting, as no lane of the other returns. */
  tail: number | undefined;
  /** The regions that have an `exit` from it. */
  readonly rejoining: Set<number>;
  /** Instructions inside it, those of inner loops apart. */
  size: number;
  /** For a loop, how often its body can start, as far as a counter shows. */
  maxTrips: number;
}

export function isWorkgroupBarrier({ op, attributes }: Instruction): boolean {
  return op === "barrier" && attributes.execution !== "subgroup";
}

export class FlowSurvey {
  readonly flows = new Map<Instruction, Flow>();
  /** Whether barriers cut the kernel into several loops over the gangs. */
  cut = false;
  /** The constructs around the instruction at hand, each with the index of the region it is in. */
  private readonly path: { construct: Instruction; flow: Flow; region: number }[] = [];

  constructor(
    entry: Region,
    private readonly gangs: number,
  ) {
    this.region(entry);
  }

  private region({ body }: Region): void {
    const innermostLoop = this.path.findLast(({ construct }) => construct.op === "loop");
    if (innermostLoop) innermostLoop.flow.size += body.length;
    for (const instruction of body) {
      if (isWorkgroupBarrier(instruction) && this.gangs > 1) {
        this.cut = true;
        for (const { flow } of this.path) flow.holdsBarrier = true;
      }
      if (OPS[instruction.op].effect === "terminator") this.jump(instruction);
      if (instruction.regions.length > 0) this.construct(instruction);
    }
  }

  private construct(construct: Instruction): void {
    const flow: Flow = {
      exits: { level: WORKGROUP, times: 0 },
      continues: { level: WORKGROUP, times: 0 },
      escapes: undefined,
      outer: false,
      holdsBarrier: false,
      tail: undefined,
      rejoining: new Set(),
      size: 0,
      maxTrips: Number.POSITIVE_INFINITY,
    };
    this.flows.set(construct, flow);
    for (const [index, region] of construct.regions.entries()) {
      this.path.push({ construct, flow, region: index });
      this.region(region);
      this.path.pop();
    }
    if (construct.op !== "if" || flow.rejoining.size === 2) return;
    const continuing = terminatorOf(construct.regions[0]!).op === "continue" ? 0 : 1;
    flow.tail = [...flow.rejoining][0] ?? continuing;
  }

  private jump({ op, target }: Instruction): void {
    let repeats = false;
    for (const { construct, flow, region } of this.path.toReversed()) {
      if (construct === target && op === "continue") {
        flow.continues.times += repeats ? 2 : 1;
        return;
      }
      repeats ||= construct.op === "loop";
      if (construct === target) {
        flow.exits.times += repeats ? 2 : 1;
        flow.rejoining.add(region);
        return;
      }
      flow.escapes = WORKGROUP;
    }
  }
}
