/** What leaves a kernel's result open on Vulkan, beyond the errors that the checker finds. */
import type { Finding } from "../../src/check/finding.js";
import type { Emitter, Probe } from "../../src/devices/sim/program.js";
import { componentRows, scalarReader } from "../../src/devices/sim/rows.js";
import { isAtomic } from "../../src/ir/access.js";
import { cloneModule } from "../../src/ir/clone.js";
import { type Instruction, type Module, rootOf, type Value } from "../../src/ir/module.js";
import type { OpName } from "../../src/ir/ops/table.js";
import { rewriteModule, walkModule } from "../../src/ir/rewrite.js";
import type { Scalar } from "../../src/ir/scalar.js";
import { familyOf, isFloat, laneCount, laneType } from "../../src/ir/types.js";

export type HazardKind =
  Finding["kind"] | "order-dependent atomics" | "infinity or NaN" | "sensitive to rounding";

export class Hazard extends Error {
  constructor(
    readonly kind: HazardKind,
    detail = "",
  ) {
    super(detail);
  }
}

function hazardAt(kind: HazardKind, { op, location }: Instruction): Hazard {
  return new Hazard(kind, `${op} at line ${location?.line}`);
}

type Rule = (operands: readonly Scalar[], instruction: Instruction) => boolean;

const negativeIntegers: Rule = ([a, b], { result }) => !isFloat(result.type) && (a! < 0 || b! < 0);

/** The IR defines these, or does not record that the source leaves them undefined. */
const UNDEFINED: Partial<Record<OpName, Rule>> = {
  rem: negativeIntegers,
  mod: negativeIntegers,
  smoothstep: ([low, high]) => low! >= high!,
  pow: ([x, y]) => x! < 0 || (x === 0 && y! <= 0),
  atan2: ([y, x]) => y === 0 && x! <= 0,
  "subgroup.quadBroadcast": ([, index]) => index! > 3,
};

function forbid(
  kind: HazardKind,
  rule: Rule,
  values: readonly Value[],
  instruction: Instruction,
  emitter: Emitter,
): void {
  const components = Math.max(...values.map(({ type }) => laneCount(type)));
  for (let component = 0; component < components; component++) {
    const readers = values.map((value) => {
      const rows = componentRows(value.type, emitter.rowsOf(value), component);
      return scalarReader(laneType(value.type), rows);
    });
    const operands: Scalar[] = [];
    emitter.emit(({ words, lanes, count }): void => {
      for (let index = 0; index < count; index++) {
        for (let at = 0; at < readers.length; at++) {
          operands[at] = readers[at]!(words, lanes[index]!);
        }
        if (rule(operands, instruction)) throw hazardAt(kind, instruction);
      }
    });
  }
}

export const operationProbe: Probe = {
  before(instruction: Instruction, emitter: Emitter): void {
    const { op, args } = instruction;
    // Vulkan lets a driver assume that no operand or result is either.
    for (const value of args) {
      if (value.kind !== "local" || familyOf(value.type) !== "float") continue;
      forbid("infinity or NaN", ([x]) => !Number.isFinite(x), [value], instruction, emitter);
    }
    const rule = UNDEFINED[op];
    if (rule) forbid("undefined-operation", rule, args, instruction, emitter);
  },
};

/** Far below the 65,535 after which lavapipe leaves a loop. */
const MOST_LOOP_TURNS = 2000;

export class LoopProbe implements Probe {
  /** Clear it for each launch. */
  turns = 0;

  before(instruction: Instruction, emitter: Emitter): void {
    if (instruction.op !== "continue") return;
    emitter.emit(({ workgroup }): void => {
      this.turns += 1 / workgroup.subgroups.length;
      if (this.turns > MOST_LOOP_TURNS) throw hazardAt("hang", instruction);
    });
  }
}

const COMMUTING = /^atomic\.(add|sub|min|max|and|or|xor)$/;

/**
 * A copy in which atomics race wherever their order would show. Only updates of one kind, whose
 * results nobody uses, give the same in any order. Each of the others gains a plain access.
 */
export function withOrderAsRaces(original: Module): Module {
  const module = cloneModule(original);
  const used = new Set<Value>();
  const updates = new Map<Value, Set<string>>();
  walkModule(module, (instruction) => {
    for (const arg of instruction.args) used.add(arg);
    if (!COMMUTING.test(instruction.op)) return;
    const root = rootOf(instruction.args[0]!);
    updates.set(root, new Set(updates.get(root)).add(instruction.op));
  });
  rewriteModule(module, (instruction, b) => {
    if (!isAtomic(instruction)) return undefined;
    const { op, args, result, attributes } = instruction;
    const [pointer, value] = args as [Value, Value];
    instruction.attributes = { scope: attributes.scope, order: "relaxed" };
    if (op === "atomic.load") return b.load(pointer);
    if (op === "atomic.store") {
      b.store(pointer, value);
      return [];
    }
    const commutes = COMMUTING.test(op) && !isFloat(result.type) && !used.has(result);
    if (!commutes || updates.get(rootOf(pointer))!.size > 1) b.load(pointer);
    return undefined;
  });
  return module;
}
