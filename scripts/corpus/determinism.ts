/** Looks for inputs on which a kernel has one right result. No writer or driver takes part. */
import { Checker } from "../../src/check/checker.js";
import type { Details, Subject } from "../../src/check/findings.js";
import { compileProgram } from "../../src/devices/sim/compile.js";
import type { Grid } from "../../src/devices/sim/grid.js";
import { gridOf } from "../../src/devices/sim/grid.js";
import { launch } from "../../src/devices/sim/launch.js";
import type { Program } from "../../src/devices/sim/program.js";
import { cloneModule } from "../../src/ir/clone.js";
import { HeddleError } from "../../src/ir/error.js";
import type { Module } from "../../src/ir/module.js";
import { OPS, type OpName } from "../../src/ir/ops/table.js";
import { rewriteModule } from "../../src/ir/rewrite.js";
import { isFloat, laneType } from "../../src/ir/types.js";
import type { Kernel } from "../../src/kernel/kernel.js";
import { expandOps } from "../../src/passes/lower/expand.js";
import { type FloatPlaces, FloatProbe, firstDifference } from "./compare.js";
import { Hazard, LoopProbe, operationProbe, withOrderAsRaces } from "./hazards.js";
import { type Buffers, candidateInputs, copyOf, type Inputs } from "./inputs.js";

export interface Trial extends Inputs {
  readonly floats: FloatPlaces;
}

export type Verdict =
  { readonly trials: readonly Trial[] } | { readonly reason: string; readonly detail: string };

/** The reason given for a kernel that runs on every input without a hazard, and to no effect. */
export const IDLE = "changes no buffer";

const MOST_TRIALS = 3;
/** Rounding may send a run down another path, which has no probe to stop it. */
const STEP_LIMIT = 2 ** 22;
/** By width, the relative error given to approximate ops: a few units in the last place. */
const NUDGES: Readonly<Record<number, number>> = { 16: 2 ** -10, 32: 2 ** -21, 64: 2 ** -50 };
const EXACT_ARITHMETIC: readonly OpName[] = ["add", "sub", "mul", "neg"];

/**
 * A copy in which every op that devices only approximate errs a little in one direction, and every
 * zero that arithmetic makes has that sign, as Vulkan does not promise to keep it.
 */
function withRoundingErrors(original: Module, direction: 1 | -1): Module {
  const module = cloneModule(original);
  expandOps(({ op }) => OPS[op].expand !== undefined && OPS[op].effect === "pure").run(module);
  rewriteModule(module, ({ op, args, attributes, results: [result] }, b) => {
    const { ulps } = OPS[op];
    if (!result || !isFloat(result.type) || !(ulps || EXACT_ARITHMETIC.includes(op))) {
      return undefined;
    }
    const error = ulps ? direction * NUDGES[laneType(result.type).bits]! : 0;
    const value = b.mul(b.op(op, args, attributes), 1 + error);
    return b.mul(b.add(b.mul(value, direction), 0), direction);
  });
  return module;
}

function toEnd<Result>(running: Generator<unknown, Result>): Result {
  let step = running.next();
  while (!step.done) step = running.next();
  return step.value;
}

/** An uninitialised read may yet turn out to be part of a race. */
function onFault({ kind, severity, message, location }: Subject & Details): void {
  if (severity === "note" || kind === "uninitialized") return;
  const isAtomic = kind === "race" && message.includes("atomic");
  throw new Hazard(
    isAtomic ? "order-dependent atomics" : kind,
    `line ${location?.line}: ${message}`,
  );
}

class Examiner {
  private readonly loops = new LoopProbe();
  private readonly stores = new FloatProbe();
  private readonly checker: Checker;
  private rounders: Program[] | undefined;

  constructor(
    private readonly kernel: Kernel,
    private readonly subgroupSize: number,
  ) {
    const probes = [operationProbe, this.loops, this.stores];
    this.checker = new Checker(withOrderAsRaces(kernel.module), { subgroupSize, probes, onFault });
  }

  /** Throws a `Hazard` unless the result is sure. Gives undefined if the kernel changes nothing. */
  attempt(inputs: Inputs): Trial | undefined {
    const results = copyOf(inputs.buffers);
    this.loops.turns = 0;
    const findings = toEnd(this.checker.launch(this.gridOn(inputs, results)));
    const error = findings.find(({ severity, count }) => severity === "error" && count > 0);
    if (error) throw new Hazard(error.kind, `line ${error.line}: ${error.message}`);
    const floats = results.map((bound) => {
      return bound.map((bytes) => this.stores.floats.get(bytes) ?? new Map());
    });
    const differs = (other: Buffers): boolean => !!firstDifference(other, results, floats);
    if (!differs(inputs.buffers)) return undefined;
    const { kernel, subgroupSize } = this;
    this.rounders ??= ([1, -1] as const).map((direction) => {
      return compileProgram(withRoundingErrors(kernel.module, direction), { subgroupSize });
    });
    if (this.rounders.some((program) => differs(this.run(program, inputs)))) {
      throw new Hazard("sensitive to rounding");
    }
    return { ...inputs, floats };
  }

  private gridOn({ push, groups }: Inputs, buffers: Buffers): Grid {
    return { ...gridOf(this.kernel.reflection, { buffers, push, groups }), print(): void {} };
  }

  private run(program: Program, inputs: Inputs): Buffers {
    const results = copyOf(inputs.buffers);
    try {
      toEnd(launch(program, this.gridOn(inputs, results), STEP_LIMIT));
    } catch (error) {
      if (error instanceof HeddleError && error.code === "limit") throw new Hazard("hang");
      throw error;
    }
    return results;
  }
}

export function findTrials(kernel: Kernel, subgroupSize: number): Verdict {
  const trials: Trial[] = [];
  const hazards: Hazard[] = [];
  const examiner = new Examiner(kernel, subgroupSize);
  for (const inputs of candidateInputs(kernel.reflection)) {
    try {
      const trial = examiner.attempt(inputs);
      if (trial && trials.push(trial) === MOST_TRIALS) break;
    } catch (error) {
      if (!(error instanceof Hazard)) throw error;
      hazards.push(error);
    }
  }
  if (trials.length > 0) return { trials };
  const count = ({ kind }: Hazard): number => hazards.filter((h) => h.kind === kind).length;
  const [commonest] = hazards.toSorted((a, b) => count(b) - count(a));
  if (!commonest) return { reason: IDLE, detail: "" };
  return { reason: commonest.kind, detail: commonest.message };
}
