/** A probe that stops the interpreter at anything whose result Vulkan leaves open. */
import type { Emitter } from "../../src/devices/sim/program.js";
import { componentRows, type ScalarReader, scalarReader } from "../../src/devices/sim/rows.js";
import type { Instruction, Value } from "../../src/ir/module.js";
import { OPS, type OpName } from "../../src/ir/ops/table.js";
import type { Scalar } from "../../src/ir/scalar.js";
import { familyOf, isFloat, laneCount, laneType } from "../../src/ir/types.js";

type Probe = (instruction: Instruction, emitter: Emitter) => void;

export type HazardKind =
  | "race"
  | "order-dependent atomics"
  | "access out of bounds"
  | "undefined operation"
  | "divergent barrier"
  | "read from an inactive lane"
  | "infinity or NaN"
  | "endless loop"
  | "uninitialised value"
  | "sensitive to rounding";

export class Hazard extends Error {
  constructor(
    readonly kind: HazardKind,
    at?: Instruction,
  ) {
    super(at ? `${at.op} at line ${at.location?.line}` : "");
  }
}

type Rule = (operands: readonly Scalar[], instruction: Instruction) => boolean;

function fieldPastTop(offset: Scalar, count: Scalar, { result }: Instruction): boolean {
  return Number(offset) + Number(count) > laneType(result.type).bits;
}

function outsideVector(index: Scalar, { args }: Instruction): boolean {
  return index < 0 || index >= laneCount(args[0]!.type);
}

const negativeIntegers: Rule = ([a, b], { result }) => !isFloat(result.type) && (a! < 0 || b! < 0);

/** What SPIR-V for Vulkan leaves undefined, beyond the op table's `undefinedIf`. */
const UNDEFINED: Partial<Record<OpName, Rule>> = {
  rem: negativeIntegers,
  mod: negativeIntegers,
  clamp: ([, low, high]) => low! > high!,
  smoothstep: ([low, high]) => low! >= high!,
  pow: ([x, y]) => x! < 0 || (x === 0 && y! <= 0),
  atan2: ([y, x]) => y === 0 && x! <= 0,
  extractBits: ([, offset, count], instruction) => fieldPastTop(offset!, count!, instruction),
  insertBits: ([, , offset, count], instruction) => fieldPastTop(offset!, count!, instruction),
  extractAt: ([, index], instruction) => outsideVector(index!, instruction),
  insertAt: ([, , index], instruction) => outsideVector(index!, instruction),
  "subgroup.quadBroadcast": ([, index]) => index! > 3,
};

/** The lane that each lane reads from. */
const SOURCE_LANES: Partial<Record<OpName, (lane: number, operand: number) => number>> = {
  "subgroup.broadcast": (_, source) => source,
  "subgroup.shuffle": (_, source) => source,
  "subgroup.shuffleXor": (lane, mask) => lane ^ mask,
  "subgroup.shuffleUp": (lane, delta) => lane - delta,
  "subgroup.shuffleDown": (lane, delta) => lane + delta,
};

/** These need every lane of the quad or cluster. */
const NEIGHBOURLY: readonly OpName[] = [
  "subgroup.quadBroadcast",
  "subgroup.quadSwap",
  "subgroup.rotate",
];

function reader(value: Value, component: number, emitter: Emitter): ScalarReader {
  const rows = componentRows(value.type, emitter.rowsOf(value), component);
  return scalarReader(laneType(value.type), rows);
}

function forbid(
  kind: HazardKind,
  rule: Rule,
  values: readonly Value[],
  instruction: Instruction,
  emitter: Emitter,
): void {
  const components = Math.max(...values.map(({ type }) => laneCount(type)));
  for (let component = 0; component < components; component++) {
    const readers = values.map((value) => reader(value, component, emitter));
    emitter.emit(({ words, lanes, count }): void => {
      for (const lane of lanes.subarray(0, count)) {
        const operands = readers.map((read) => read(words, lane));
        if (rule(operands, instruction)) throw new Hazard(kind, instruction);
      }
    });
  }
}

function watchOperands(instruction: Instruction, emitter: Emitter): void {
  const { op, args, attributes } = instruction;
  const rules = [UNDEFINED[op]];
  const { undefinedIf } = OPS[op];
  if (undefinedIf && attributes.unchecked) {
    const test = undefinedIf(laneType(args[0]!.type), laneType(instruction.result.type));
    rules.push(([a, b, c]) => test(a!, b!, c!));
  }
  for (const rule of rules) {
    if (rule) forbid("undefined operation", rule, args, instruction, emitter);
  }
}

/** Vulkan lets a driver assume that no operand or result is either. */
function watchFloats(instruction: Instruction, emitter: Emitter): void {
  const notFinite: Rule = ([x]) => !Number.isFinite(x);
  for (const value of instruction.args) {
    if (value.kind !== "local" || familyOf(value.type) !== "float") continue;
    forbid("infinity or NaN", notFinite, [value], instruction, emitter);
  }
}

function watchLanes(instruction: Instruction, emitter: Emitter): void {
  const { op, args, attributes } = instruction;
  const { subgroupSize } = emitter;
  if ((attributes.cluster ?? 1) > subgroupSize) {
    emitter.emit((): void => {
      throw new Hazard("undefined operation", instruction);
    });
  }
  if (NEIGHBOURLY.includes(op)) {
    const run = op === "subgroup.rotate" ? (attributes.cluster ?? subgroupSize) : 4;
    watchSources(instruction, emitter, (_, lane) => lane - (lane % run) + ((lane + 1) % run));
  }
  const sourceOf = SOURCE_LANES[op];
  if (!sourceOf) return;
  const read = reader(args[1]!, 0, emitter);
  watchSources(instruction, emitter, (words, lane) => sourceOf(lane, Number(read(words, lane))));
}

function watchSources(
  instruction: Instruction,
  emitter: Emitter,
  sourceOf: (words: Int32Array, lane: number) => number,
): void {
  emitter.emit((subgroup): void => {
    for (const lane of subgroup.lanes.subarray(0, subgroup.count)) {
      if (subgroup.isActive(sourceOf(subgroup.words, lane))) continue;
      throw new Hazard("read from an inactive lane", instruction);
    }
  });
}

/** The operand that must be the same in every active lane. */
function watchUniformOperand(instruction: Instruction, emitter: Emitter): void {
  const read = reader(instruction.args[1]!, 0, emitter);
  emitter.emit(({ words, lanes, count, first }): void => {
    if (lanes.subarray(0, count).every((lane) => read(words, lane) === read(words, first))) return;
    throw new Hazard("undefined operation", instruction);
  });
}

const UNIFORM_OPERAND: readonly OpName[] = [
  "subgroup.broadcast",
  "subgroup.quadBroadcast",
  "subgroup.rotate",
];

export const operationProbe: Probe = (instruction, emitter) => {
  watchFloats(instruction, emitter);
  watchOperands(instruction, emitter);
  watchLanes(instruction, emitter);
  if (UNIFORM_OPERAND.includes(instruction.op)) watchUniformOperand(instruction, emitter);
  if (instruction.op !== "unreachable") return;
  emitter.emit((): void => {
    throw new Hazard("undefined operation", instruction);
  });
};

/** Far below the 65,535 after which lavapipe leaves a loop. */
const MOST_LOOP_TURNS = 2000;

/** For one launch. */
export function loopProbe(): Probe {
  let turns = 0;
  return (instruction, emitter) => {
    if (instruction.op !== "continue") return;
    emitter.emit(({ workgroup }): void => {
      turns += 1 / workgroup.subgroups.length;
      if (turns > MOST_LOOP_TURNS) throw new Hazard("endless loop", instruction);
    });
  };
}
