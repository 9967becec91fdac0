import { HeddleError } from "../../ir/error.js";
import type { Program } from "./program.js";
import { Watchdog } from "./watchdog.js";
import { type Grid, Workgroup } from "./workgroup.js";

/** The work between two chances for the caller to do something else: a few milliseconds. */
const SLICE = 2 ** 20;

/** Runs the workgroups one after another, with x varying fastest. */
export function* launch(program: Program, grid: Grid, stepLimit: number): Generator<void> {
  const workgroup = allocating(() => new Workgroup(program, grid));
  const [width, height, depth] = grid.groups;
  let sincePause = 0;
  for (let index = 0; index < width * height * depth; index++) {
    const row = Math.floor(index / width);
    workgroup.start([index % width, row % height, Math.floor(row / height)]);
    const watchdog = new Watchdog(workgroup, stepLimit);
    while (!workgroup.done) {
      const work = workgroup.runRound();
      if (!workgroup.done) watchdog.watch(work);
      sincePause += work;
      if (sincePause < SLICE) continue;
      sincePause = 0;
      yield;
    }
  }
}

/** JavaScript reports a failed allocation as a `RangeError`. */
export function allocating<T>(allocate: () => T): T {
  try {
    return allocate();
  } catch (cause) {
    if (!(cause instanceof RangeError)) throw cause;
    throw new HeddleError("out-of-memory", "the sim device is out of memory", { cause });
  }
}
