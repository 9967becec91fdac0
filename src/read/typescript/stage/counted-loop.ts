/** A loop on the device that steps through a range. */
import { constant } from "../../../ir/constants.js";
import { maxOf } from "../../../ir/scalar.js";
import { u32 } from "../../../ir/types.js";
import { truthOf } from "./coerce.js";
import type { Join } from "./flow.js";
import { binary } from "./operators.js";
import { runtimeLoop } from "./runtime-loop.js";
import type { Stage } from "./stage.js";
import { Cell, isNumeric, Runtime, Sequence, type Staged } from "./values.js";

/** Stages one iteration, which may jump to `end`. */
export type Visit = (item: Staged, end: Join) => void;

export function indicesBelow(length: Staged): Sequence {
  return new Sequence(new Runtime(constant(u32, 0)), length, 1);
}

export function loopOver(stage: Stage, range: Sequence, visit: Visit): void {
  const { flow, b } = stage;
  const counter = new Cell(range.start);
  const { location } = b;
  runtimeLoop(flow, (end) => {
    const index = flow.read(counter);
    b.location = location;
    flow.jumpUnless(comesBefore(stage, range, index, range.end), end);
    visit(index, end);
    b.location = location;
    if (flow.reachable) flow.write(counter, successor(stage, range, index));
  });
}

function isDownward(step: Staged): step is number | bigint {
  return isNumeric(step) && step < 0;
}

function comesBefore(stage: Stage, { step }: Sequence, x: Staged, y: Staged): boolean | Runtime {
  return truthOf(stage.b, binary(stage, isDownward(step) ? ">" : "<", x, y));
}

/** Whether the range may end within a step of where its type wraps round. */
function mayWrap({ start: { type }, end, step }: Sequence): boolean {
  if (type.kind !== "scalar" || type.family !== "int" || step === 1 || step === -1) return false;
  if (isDownward(step) || type.bits < 32) return true;
  // To guard a run-time end would slow every strided loop, for counts that no buffer reaches.
  if (!isNumeric(end)) return false;
  const half = maxOf(type) / 2n;
  return end > half || (isNumeric(step) && step > half);
}

function successor(stage: Stage, range: Sequence, index: Staged): Staged {
  const { end, step } = range;
  const next = isDownward(step)
    ? binary(stage, "-", index, -step)
    : binary(stage, "+", index, step);
  if (!mayWrap(range)) return next;
  return stage.flow.branch(
    comesBefore(stage, range, next, index),
    () => end,
    () => next,
  );
}
