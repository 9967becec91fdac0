/**
 * Looks for inputs on which a kernel has one right result. Only the interpreter takes part, on the
 * module as it was read, so that no pass, writer or driver under test can have a module set aside.
 */
import type { Reflection } from "../../src/compile/reflection.js";
import { interpret } from "../../src/devices/sim/index.js";
import type { ProgramOptions } from "../../src/devices/sim/program.js";
import { cloneModule } from "../../src/ir/clone.js";
import { compositeConstant, constant, constantPart } from "../../src/ir/constants.js";
import { HeddleError } from "../../src/ir/error.js";
import type { Module, Value } from "../../src/ir/module.js";
import { OPS, type OpName } from "../../src/ir/ops/table.js";
import { rewriteModule, walkModule } from "../../src/ir/rewrite.js";
import { isFloat, laneType, leavesOf, partCount } from "../../src/ir/types.js";
import type { Kernel } from "../../src/kernel/kernel.js";
import { expandOps } from "../../src/passes/expand.js";
import { type FloatPlaces, firstDifference } from "./compare.js";
import { Hazard, type HazardKind, loopProbe, operationProbe } from "./hazards.js";
import { type Buffers, candidateInputs, copyOf, type Inputs } from "./inputs.js";
import { MemoryWatch } from "./memory-watch.js";

export interface Trial extends Inputs {
  readonly floats: FloatPlaces;
}

export type Verdict =
  { readonly trials: readonly Trial[] } | { readonly reason: string; readonly detail: string };

/** The reason given for a kernel that runs on every input without a hazard, and to no effect. */
export const IDLE = "changes no buffer";

const MOST_TRIALS = 3;
/** For the runs without a probe, which junk or rounding may send down another path. */
const STEP_LIMIT = 2 ** 22;
/** Each reads as a moderate float of any width, and they differ in every way that a test might. */
const JUNK_BYTES = [0x3d, 0xc2];
/** By width, the relative error given to approximate ops: a few units in the last place. */
const NUDGES: Readonly<Record<number, number>> = { 16: 2 ** -10, 32: 2 ** -21, 64: 2 ** -50 };
const EXACT_ARITHMETIC: readonly OpName[] = ["add", "sub", "mul", "neg"];

function run(
  module: Module,
  reflection: Reflection,
  inputs: Inputs,
  options: ProgramOptions,
): Buffers {
  const results = copyOf(inputs.buffers);
  const named = reflection.buffers.map(({ set, binding }, at) => [
    `${set}.${binding}`,
    results[at],
  ]);
  const launch = { ...inputs, buffers: Object.fromEntries(named), stepLimit: STEP_LIMIT };
  try {
    interpret(module, { ...launch, ...options, print: () => {} });
  } catch (error) {
    if (error instanceof HeddleError && error.code === "limit") throw new Hazard("endless loop");
    throw error;
  }
  return results;
}

/** The interpreter would take `undef` as zero. */
function withJunk(value: Value): Value {
  if (value.kind !== "undef" && value.kind !== "composite") return value;
  const { type } = value;
  if ([...leavesOf(type)].some((leaf) => leaf.kind === "pointer")) return value;
  if (type.kind === "scalar") return constant(type, type.family === "bool" ? 1 : 3);
  const parts = Array.from({ length: partCount(type) }, (_, at) => constantPart(value, at));
  return compositeConstant(type, parts.map(withJunk) as typeof parts);
}

function withJunkForUndef(original: Module): Module {
  const module = cloneModule(original);
  walkModule(module, (instruction) => {
    instruction.args = instruction.args.map(withJunk);
  });
  return module;
}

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

/** Another way in which a device may rightly run the kernel, and what it means if that shows. */
interface Variant {
  readonly hazard: HazardKind;
  readonly module: Module;
  readonly undefinedByte?: number;
}

function variantsOf(module: Module): Variant[] {
  const junky = withJunkForUndef(module);
  return [
    ...JUNK_BYTES.map((undefinedByte): Variant => {
      return { hazard: "uninitialised value", module: junky, undefinedByte };
    }),
    { hazard: "sensitive to rounding", module: withRoundingErrors(module, 1) },
    { hazard: "sensitive to rounding", module: withRoundingErrors(module, -1) },
  ];
}

/** Throws a `Hazard` unless the result is sure. Gives undefined if the kernel changes nothing. */
function attempt(
  { module, reflection }: Kernel,
  variants: readonly Variant[],
  inputs: Inputs,
  subgroupSize: number,
): Trial | undefined {
  const watch = new MemoryWatch(module);
  const probes = [operationProbe, watch.probe, loopProbe()];
  const results = run(module, reflection, inputs, {
    subgroupSize,
    probes: probes.map((before) => ({ before })),
  });
  watch.checkBarriers();
  const floats = results.map((bound) => {
    return bound.map(({ buffer }) => watch.floats.get(buffer) ?? new Map());
  });
  const differs = (other: Buffers): boolean => !!firstDifference(other, results, floats);
  if (!differs(inputs.buffers)) return undefined;
  for (const { hazard, module, undefinedByte } of variants) {
    if (differs(run(module, reflection, inputs, { subgroupSize, undefinedByte }))) {
      throw new Hazard(hazard);
    }
  }
  return { ...inputs, floats };
}

export function findTrials(kernel: Kernel, subgroupSize: number): Verdict {
  const trials: Trial[] = [];
  const hazards: Hazard[] = [];
  const variants = variantsOf(kernel.module);
  for (const inputs of candidateInputs(kernel.reflection)) {
    try {
      const trial = attempt(kernel, variants, inputs, subgroupSize);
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
