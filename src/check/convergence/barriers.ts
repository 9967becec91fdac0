/** Follows barriers and fences: who reaches them, and what they order. */
import type { Emitter, Probe } from "../../devices/sim/program.js";
import type { Subgroup } from "../../devices/sim/subgroup.js";
import { ordersMemory, SCOPES } from "../../ir/attributes.js";
import type { Instruction, Module, Region } from "../../ir/module.js";
import { actsAsFence } from "../analysis/traits.js";
import type { Ordering } from "../memory/ordering.js";
import { SUBGROUP } from "../memory/timeline.js";
import { type Context, ORDERED_SPACES } from "../run.js";

export const BARRIER_HINT =
  "every invocation of the workgroup must reach the same barrier: move it out of the branch, " +
  "guard the work in place of returning early, or give all the same number of iterations";

export function isWorkgroupBarrier({ op, attributes }: Instruction): boolean {
  return op === "barrier" && attributes.execution !== "subgroup";
}

function activeInvocations({ lanes, count, firstInvocation }: Subgroup): number[] {
  const invocations: number[] = [];
  for (let index = 0; index < count; index++) invocations.push(firstInvocation + lanes[index]!);
  return invocations;
}

/** Calls `visit` for each class of memory, and says whether the instruction names it. */
function forSpaces(
  { group }: Context,
  { attributes }: Instruction,
  visit: (ordering: Ordering, isNamed: boolean) => void,
): void {
  for (const [index, space] of ORDERED_SPACES.entries()) {
    visit(group.orderings[index]!, ordersMemory(attributes.memory, space));
  }
}

function fence(
  context: Context,
  instruction: Instruction,
  subgroup: Subgroup,
  order = instruction.attributes.order,
): void {
  const scope = SCOPES.indexOf(instruction.attributes.scope!);
  const invocations = activeInvocations(subgroup);
  const isWhole = subgroup.count === subgroup.laneCount;
  forSpaces(context, instruction, (ordering, isNamed) => {
    if (!isNamed || order === "relaxed") return;
    if (order !== "release") ordering.acquireFence(invocations, scope);
    if (order !== "acquire") ordering.releaseFence(invocations, isWhole, scope);
  });
}

function meetInSubgroup(context: Context, barrier: Instruction, subgroup: Subgroup): void {
  const invocations = activeInvocations(subgroup);
  forSpaces(context, barrier, (ordering, isNamed) => {
    ordering.subgroupBarrier(invocations, subgroup.count === subgroup.laneCount, isNamed);
  });
}

function reportDivergence(
  { run }: Context,
  barrier: Instruction,
  [present, absent]: readonly [number, number],
  instead: string,
  other?: Instruction,
): void {
  if (run.repeats(barrier, other)) return;
  const { location } = barrier;
  run.report(
    barrier,
    other,
    { kind: "divergent-barrier", location, other: other?.location },
    () => ({
      message: `some invocations wait at this barrier while others ${instead}`,
      label: "the others wait here",
      invocations: [run.invocation(present), run.invocation(absent)],
      hint: BARRIER_HINT,
    }),
  );
}

function arrive(context: Context, barrier: Instruction, loops: Instruction[], at: Subgroup): void {
  const { arrivals, iterations } = context.group.meetings;
  context.run.reached.add(barrier);
  arrivals[at.id] = { barrier, iterations: loops.map((loop) => iterations[at.id]!.get(loop)!) };
  if (at.count < at.laneCount) {
    let absent = 0;
    while (at.isActive(absent)) absent++;
    const pair = [at.firstInvocation + at.first, at.firstInvocation + absent] as const;
    reportDivergence(context, barrier, pair, "do not reach it");
  }
  if (actsAsFence(barrier)) fence(context, barrier, at, "acquire");
  if (barrier.attributes.scope === "subgroup") meetInSubgroup(context, barrier, at);
}

/** Call it when a workgroup's barrier has let its subgroups go on. */
export function passBarrier(context: Context): void {
  const { meetings, workgroup } = context.group;
  const { arrivals } = meetings;
  const waiting = workgroup.subgroups.filter(({ id }) => arrivals[id]);
  const first = waiting[0]!;
  const { barrier, iterations } = arrivals[first.id]!;
  for (const { id, firstInvocation } of workgroup.subgroups) {
    const pair = [first.firstInvocation + first.first, firstInvocation] as const;
    const arrival = arrivals[id];
    if (!arrival) reportDivergence(context, barrier, pair, "do not reach it");
    else if (arrival.barrier !== barrier) {
      reportDivergence(context, barrier, pair, "wait at another", arrival.barrier);
    } else if (arrival.iterations.some((count, at) => count !== iterations[at])) {
      reportDivergence(context, barrier, pair, "reach it on another iteration");
    }
  }
  arrivals.fill(undefined);
  meetings.lastBarrier = barrier;
  meetings.lastTime = context.run.timeline.tick();
  const isWide = SCOPES.indexOf(barrier.attributes.scope!) > SUBGROUP;
  forSpaces(context, barrier, (ordering, isNamed) => ordering.workgroupBarrier(isNamed && isWide));
  if (!actsAsFence(barrier)) return;
  for (const subgroup of waiting) fence(context, barrier, subgroup, "release");
}

/** For each workgroup barrier, the loops around it. */
function findLoops(
  { body }: Region,
  around: Instruction[],
  found: Map<Instruction, Instruction[]>,
): Map<Instruction, Instruction[]> {
  for (const instruction of body) {
    if (isWorkgroupBarrier(instruction)) found.set(instruction, around);
    const inner = instruction.op === "loop" ? [...around, instruction] : around;
    for (const region of instruction.regions) findLoops(region, inner, found);
  }
  return found;
}

export function barrierProbe(context: Context, module: Module): Probe {
  const loopsAround = findLoops(module.entry.region, [], new Map());
  const loops = new Set([...loopsAround.values()].flat());
  const loopsByStart = new Map([...loops].map((loop) => [loop.regions[0]!.body[0]!, loop]));
  const count = (emitter: Emitter, loop: Instruction, next: (count: number) => number): void => {
    emitter.emit(({ id }): void => {
      const iterations = context.group.meetings.iterations[id]!;
      iterations.set(loop, next(iterations.get(loop)!));
    });
  };
  return {
    before(instruction: Instruction, emitter: Emitter): void {
      const started = loopsByStart.get(instruction);
      if (started) count(emitter, started, (iteration) => iteration + 1);
      if (loops.has(instruction)) count(emitter, instruction, () => 0);
      const around = loopsAround.get(instruction);
      if (around) emitter.emit((subgroup) => arrive(context, instruction, around, subgroup));
      else if (instruction.op === "fence") {
        emitter.emit((subgroup) => fence(context, instruction, subgroup));
      } else if (instruction.op === "barrier") {
        const isFence = actsAsFence(instruction);
        emitter.emit((subgroup): void => {
          if (isFence) fence(context, instruction, subgroup, "acquire");
          meetInSubgroup(context, instruction, subgroup);
          if (isFence) fence(context, instruction, subgroup, "release");
        });
      }
    },
  };
}
