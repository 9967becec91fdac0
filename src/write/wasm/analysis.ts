/**
 * Finds each value's shape, and where lanes part company. Lanes that jump while others still have
 * work inside the target are "parked" there until the others are done.
 */
import {
  definitionOf,
  type Instruction,
  type Region,
  rootOf,
  spaceOf,
  type Value,
} from "../../ir/module.js";
import { OPS } from "../../ir/ops/table.js";
import { isIndexed, pointeeOf, type ScalarType } from "../../ir/types.js";
import { range } from "./code.js";
import { type Flow, FlowSurvey } from "./flows.js";
import {
  binaryShape,
  constantShape,
  GANG,
  highest,
  isVector,
  isWord,
  joinShapes,
  LANE,
  type Level,
  MAX_I32,
  MAX_U32,
  type Shape,
  unknown,
  WORKGROUP,
} from "./shapes.js";

interface Enclosing {
  readonly construct: Instruction;
  /** Who is sure to have chosen this region together, and so has nobody waiting at another. */
  readonly level: Level;
}

export class Analysis {
  /** For each `element` that cannot be out of range, its index as a value plus a constant. */
  readonly inRange = new Map<Instruction, [index: Value, constant: number]>();
  /** Whether barriers cut the kernel into several loops over the gangs. */
  readonly cut: boolean;
  private readonly flows: ReadonlyMap<Instruction, Flow>;
  private readonly shapes = new Map<Value, Shape>();
  /** What the conditions that led here say of values on which the gang agrees. */
  private readonly bounds = new Map<Value, number>();
  private readonly path: Enclosing[] = [];
  private changed = true;

  constructor(
    entry: Region,
    private readonly width: number,
    private readonly gangs: number,
  ) {
    const survey = new FlowSurvey(entry, gangs);
    this.flows = survey.flows;
    this.cut = survey.cut;
    while (this.changed) {
      this.changed = false;
      this.visit(entry, this.cut);
    }
  }

  flow(construct: Instruction): Flow {
    return this.flows.get(construct)!;
  }

  shape(value: Value): Shape {
    if (value.kind === "scalar") return constantShape(value);
    const shape =
      this.shapes.get(value) ?? unknown(WORKGROUP, value.kind === "local" ? 0 : MAX_U32);
    const bound = this.bounds.get(value) ?? MAX_U32;
    return bound < shape.max ? { ...shape, max: bound } : shape;
  }

  private visit(region: Region, outer: boolean, entered?: () => Value | undefined): void {
    const bounded = [entered?.()];
    for (const instruction of region.body) {
      if (instruction.regions.length > 0) {
        this.visitConstruct(instruction, outer);
        const { rejoining } = this.flow(instruction);
        if (rejoining.size === 1) bounded.push(this.assume(instruction, [...rejoining][0]!));
      } else if (OPS[instruction.op].effect === "terminator") this.visitJump(instruction);
      else if (instruction.results.length > 0) {
        this.shapes.set(instruction.result, this.resultShape(instruction));
      }
    }
    for (const value of bounded) if (value) this.bounds.delete(value);
  }

  /** Notes the bound, if any, that holds in a region of an `if`, and gives the value bounded. */
  private assume({ op, args }: Instruction, region: number): Value | undefined {
    if (op !== "if" || this.shape(args[0]!).level === LANE) return undefined;
    const negation = definitionOf(args[0]!, "not");
    const test = definitionOf(negation?.args[0] ?? args[0]!);
    if (!test || !["lt", "le", "gt", "ge"].includes(test.op)) return undefined;
    const holds = (region === 0) === !negation;
    const ascending = test.op.startsWith("l") === holds;
    const [small, large] = (ascending ? test.args : test.args.toReversed()) as [Value, Value];
    if (!isWord(small.type) || small.kind !== "local" || this.bounds.has(small)) return undefined;
    if ((small.type as ScalarType).signed && this.shape(small).max > MAX_I32) return undefined;
    const strict = test.op.endsWith("t") === holds;
    this.bounds.set(small, Math.max(0, this.shape(large).max - (strict ? 1 : 0)));
    return small;
  }

  private visitConstruct(construct: Instruction, insideOuter: boolean): void {
    const { op, args, regions } = construct;
    const flow = this.flow(construct);
    const choice = op === "if" || op === "switch" ? this.shape(args[0]!).level : WORKGROUP;
    // A loop's test that the workgroup agrees on need not be made by each gang.
    const steers = op !== "loop" && flow.escapes !== undefined && choice === WORKGROUP;
    flow.outer = flow.holdsBarrier || (insideOuter && steers);
    if (op === "loop") this.merge(regions[0]!.parameters, args, WORKGROUP, true);
    for (const [index, region] of regions.entries()) {
      this.path.push({ construct, level: index === flow.tail ? WORKGROUP : choice });
      this.visit(region, flow.outer, () => this.assume(construct, index));
      this.path.pop();
    }
  }

  private visitJump({ op, target, args }: Instruction): void {
    let level: Level = WORKGROUP;
    let fromInner = false;
    for (const enclosing of this.path.toReversed()) {
      const flow = this.flow(enclosing.construct);
      level = highest(level, enclosing.level, flow.continues.level);
      if (flow.outer && fromInner) level = highest(level, GANG);
      fromInner = !flow.outer;
      if (enclosing.construct === target) {
        const arrivals = op === "exit" ? flow.exits : flow.continues;
        this.changed ||= level > arrivals.level;
        arrivals.level = highest(level, arrivals.level);
        const receivers = op === "exit" ? target.results : target.regions[0]!.parameters;
        const together = arrivals.level === LANE && arrivals.times === 1 ? GANG : arrivals.level;
        this.merge(receivers, args, together, op === "continue");
        if (op === "continue" && arrivals.times === 1) {
          flow.maxTrips = this.countTrips(receivers, args);
        }
        return;
      }
      level = highest(level, flow.exits.level);
      flow.escapes = highest(level, flow.escapes!);
    }
  }

  /** A parameter that only grows, and is bounded where the loop goes round, bounds the trips. */
  private countTrips(parameters: Value[], next: Value[]): number {
    return parameters.reduce((least, parameter, index) => {
      const [from, step] = definitionOf(next[index]!, "add")?.args ?? [];
      if (from !== parameter || step?.kind !== "scalar" || !isWord(step.type)) return least;
      const [{ max }, by] = [this.shape(parameter), Number(step.bits)];
      return by > 0 && max + by <= MAX_U32 ? Math.min(least, Math.floor(max / by) + 2) : least;
    }, Number.POSITIVE_INFINITY);
  }

  /** With `widen`, a bound that grows jumps ahead, so that loops settle in a few rounds. */
  private merge(receivers: Value[], values: Value[], level: Level, widen: boolean): void {
    for (const [index, receiver] of receivers.entries()) {
      const incoming = this.shape(values[index]!);
      const old = this.shapes.get(receiver);
      let shape = joinShapes(old ?? incoming, incoming);
      if (level === LANE) shape = unknown(LANE, shape.max);
      shape = { ...shape, level: highest(shape.level, level) };
      if (widen && old && shape.max > old.max) {
        shape = { ...shape, max: shape.max > MAX_I32 ? MAX_U32 : MAX_I32 };
      }
      const same = old?.level === shape.level && old.known === shape.known && old.max === shape.max;
      this.changed ||= !same || isVector(old) !== isVector(shape);
      this.shapes.set(receiver, shape);
    }
  }

  private resultShape(instruction: Instruction): Shape {
    const { op, args, result, attributes } = instruction;
    const shapes = args.map((arg) => this.shape(arg));
    const level = shapes.reduce<Level>((found, shape) => highest(found, shape.level), WORKGROUP);
    const [first, second, third] = shapes as [Shape, Shape, Shape];
    const { effect, sameAcross } = OPS[op];
    const perLane = this.width === 1 ? GANG : LANE;
    if (op === "localIndex") {
      const offsets = this.width === 1 ? undefined : range(this.width);
      const known = this.gangs === 1 ? 32 : Math.log2(this.width);
      return { level: perLane, offsets, known, low: 0, max: this.gangs * this.width - 1 };
    }
    if (op === "element") this.checkRange(instruction, second);
    if (op === "load") {
      return unknown(highest(level, isConstantMemory(args[0]!) ? WORKGROUP : GANG));
    }
    if (op === "atomic.load") return unknown(highest(level, GANG));
    if (effect === "convergent") {
      const sameSource = op === "subgroup.shuffle" && second.level !== LANE;
      const whole = (attributes.cluster ?? this.width) >= this.width;
      return unknown(sameSource || (sameAcross === "subgroup" && whole) ? GANG : LANE);
    }
    if (effect !== "pure") return unknown(perLane);
    if (!isWord(result.type)) return unknown(level);
    if (op === "select") return unknown(level, Math.max(second.max, third.max));
    if (args.length === 0 || !args.every((arg) => isWord(arg.type))) {
      const from = args[0]?.type;
      const small = op === "convert" && from?.kind === "scalar" && !from.signed && from.bits < 32;
      return unknown(level, small ? 2 ** from.bits - 1 : MAX_U32);
    }
    if (op === "bitcast" || op === "convert") return first;
    if (args.length !== 2) return unknown(level);
    return binaryShape(op, (result.type as ScalarType).signed, first, second);
  }

  private checkRange(element: Instruction, { max }: Shape): void {
    const [pointer, index] = element.args as [Value, Value];
    const array = pointeeOf(pointer.type);
    this.inRange.delete(element);
    if (!isIndexed(array) || max >= (array.length ?? 0)) return;
    const [base, added] = definitionOf(index, "add")?.args ?? [];
    const constant = added?.kind === "scalar" ? Number(added.bits) : MAX_U32;
    const splits = base && this.shape(base).max + constant < array.length!;
    this.inRange.set(element, splits ? [base, constant] : [index, 0]);
  }
}

function isConstantMemory(pointer: Value): boolean {
  const root = rootOf(pointer);
  const space = spaceOf(root);
  if (space === "uniform" || space === "push") return true;
  return root.kind === "global" && root.access === "read" && !root.coherent && !root.volatile;
}
