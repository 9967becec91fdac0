/**
 * Control flow. Where a gang's lanes disagree, each region runs under a mask and is skipped when
 * that is empty. Constructs that hold barriers work in the same way one level up: their masks and
 * values lie in the gangs' records, and what they contain is a series of loops over the gangs.
 */
import { scalarConstant } from "../../ir/constants.js";
import type { Instruction, Local, Region, Value } from "../../ir/module.js";
import { OPS } from "../../ir/ops/table.js";
import { alignUp, bool } from "../../ir/types.js";
import { type Analysis, type Arrivals, type Flow, isWorkgroupBarrier } from "./analysis.js";
import { apply, select } from "./arithmetic.js";
import { access, branch, type Code, END, int, Label, long, op, Register, set } from "./code.js";
import { JOB, PARAMETERS } from "./frame.js";
import { anyLane, fromConstant, type Gang, type Lanes, literal, ZERO_VECTOR } from "./gang.js";
import { GANG, LANE, type Level } from "./shapes.js";
import { type Cell, contents, registerSlot, type Slot, type Values } from "./values.js";

/** Where the jumps of one kind to one construct lead. */
interface Landing {
  readonly label: Label;
  readonly receivers: readonly Local[];
  readonly cells: readonly (readonly Cell[])[];
  readonly outer: boolean;
  readonly parks: boolean;
  /** Whether lanes that arrive must leave the values of earlier arrivals alone. */
  readonly blends: boolean;
  /** Collects the parked lanes, unless all that entered are sure to arrive. */
  readonly arrived: Slot | undefined;
}

interface Stretch {
  readonly next: Label;
  readonly done: Label;
  /** Whether lanes may leave it other than by its end. */
  thinned: boolean;
}

/** Uses up fuel, and returns 0 from the function if the job gives no more. */
export function burnFuel(gang: Gang, fuel: Register, amount: Code): void {
  gang.emit(set(fuel, op("i32.sub", fuel, amount)));
  gang.if(op("i32.le_s", fuel, int(0)), () => {
    gang.emit(set(fuel, access("i32.atomic.load", JOB.refill, gang.frame.word(PARAMETERS.job))));
    gang.if(op("i32.eqz", fuel), () => gang.emit(op("return", int(0))));
  });
}

/** A branch costs more than this many vector instructions that are computed in vain. */
const MAX_SPECULATED = 6;

export class Control {
  readonly fuel = new Register("i32");
  /** The `localIndex` of the running gang's lane 0. */
  readonly firstLane = new Register("i32");
  private readonly exits = new Map<Instruction, Landing>();
  private readonly continues = new Map<Instruction, Landing>();
  /** Where to go once no lane is active, innermost last. */
  private readonly resume: Label[] = [];
  private stretch: Stretch | undefined;
  /** How many constructs deep the code is inside its stretch. */
  private depth = 0;
  /** Each gang's mask between stretches, made when first needed. */
  private savedMask: Slot | undefined;
  /** The union of the masks with which the gangs end a stretch. */
  private readonly survivors = new Register("i64");
  private readonly recordsStart: Code[] = [];
  private readonly recordBytes: Code[] = [];

  constructor(
    private readonly gang: Gang,
    private readonly analysis: Analysis,
    private readonly values: Values,
    private readonly invocations: number,
    private readonly perform: (instruction: Instruction) => void,
  ) {}

  /** Writes the kernel, and gives the size of its frame. */
  write(entry: Region): number {
    const { gang, analysis } = this;
    const { frame, width } = gang;
    const start = gang.gap();
    gang.full = this.invocations % width === 0;
    this.resuming(() => {
      if (analysis.cut) this.region(entry);
      else this.inner(() => this.region(entry));
      this.endStretch();
    });
    if (this.savedMask) {
      gang.into(start, () =>
        this.eachGang(() => gang.emit(this.savedMask!.set(this.initialMask()))),
      );
    }
    const [offset, bytes] = [alignUp(frame.bytes, 64), alignUp(frame.gangBytes, 16)];
    this.recordsStart.push(frame.address(offset));
    // Gangs that run from start to finish can all use one record.
    this.recordBytes.push(int(analysis.cut ? bytes : 0));
    return offset + bytes * (analysis.cut ? Math.ceil(this.invocations / width) : 1);
  }

  private initialMask(): Code {
    const { width, allLanes } = this.gang;
    const spare = this.invocations % width;
    if (spare === 0) return allLanes;
    const last = op("i32.eq", this.firstLane, int(this.invocations - spare));
    return op("select", long((1n << BigInt(spare)) - 1n), allLanes, last);
  }

  private startGangs(): Label {
    const next = new Label("loop");
    this.gang.emit(
      set(this.firstLane, int(0)),
      set(this.gang.frame.gangBase, this.recordsStart),
      next,
    );
    return next;
  }

  private endGangs(next: Label): void {
    const { gang, firstLane, invocations } = this;
    const { gangBase } = gang.frame;
    if (invocations > gang.width) {
      gang.emit(set(gangBase, op("i32.add", gangBase, this.recordBytes)));
      gang.emit(set(firstLane, op("i32.add", firstLane, int(gang.width))));
      gang.emit(branch(next, op("i32.lt_u", firstLane, int(invocations))));
    }
    gang.emit(END);
  }

  /** Writes code for the running gang or, between stretches, for every gang, active or not. */
  private eachGang(write: () => void): void {
    const next = this.stretch ? undefined : this.startGangs();
    write();
    if (next) this.endGangs(next);
  }

  private get mask(): Slot {
    return this.stretch ? registerSlot(this.gang.mask) : this.maskBetweenStretches;
  }

  private get maskBetweenStretches(): Slot {
    this.savedMask ??= this.values.slot("i64", true);
    return this.savedMask;
  }

  private startStretch(): void {
    if (this.stretch) return;
    const { gang } = this;
    const done = new Label("block");
    gang.emit(set(this.survivors, long(0n)));
    this.stretch = { next: this.startGangs(), done, thinned: false };
    this.resume.push(done);
    const saved = this.analysis.cut && !gang.full;
    gang.emit(done, set(gang.mask, saved ? this.maskBetweenStretches.get : this.initialMask()));
    if (saved) gang.emit(branch(done, op("i64.eqz", gang.mask)));
  }

  private endStretch(): void {
    if (!this.stretch) return;
    const { gang, survivors } = this;
    const thinned = this.stretch.thinned && this.analysis.cut;
    this.resume.pop();
    gang.emit(END);
    if (thinned) {
      gang.emit(this.maskBetweenStretches.set(gang.mask));
      gang.emit(set(survivors, op("i64.or", survivors, gang.mask)));
    }
    this.endGangs(this.stretch.next);
    this.stretch = undefined;
    this.values.endStretch();
    if (!thinned) return;
    gang.full = false;
    gang.if(op("i64.eqz", survivors), () => this.abandon());
  }

  /** Writes something that lies wholly inside one stretch. */
  private inner(write: () => void): void {
    this.startStretch();
    this.depth++;
    write();
    this.depth--;
  }

  private resuming(write: () => void): void {
    this.gang.block((end) => {
      this.resume.push(end);
      write();
      this.resume.pop();
    });
  }

  /** Goes on with whichever lanes are waiting, as none is active any more. */
  private abandon(): void {
    const label = this.resume.at(-1)!;
    if (label === this.stretch?.done) {
      this.stretch.thinned = true;
      this.gang.emit(set(this.gang.mask, long(0n)));
    }
    this.gang.emit(branch(label));
  }

  private newMask(initial: Code): Slot {
    const mask = this.values.slot("i64", !this.stretch);
    this.assignMask(mask, initial);
    return mask;
  }

  private assignMask(mask: Slot, value: Code): void {
    this.eachGang(() => this.gang.emit(mask.set(value)));
  }

  private anyIn(mask: Slot): Code {
    if (this.stretch) return anyLane(mask.get);
    const union = this.gang.keep("i64", long(0n));
    this.eachGang(() => this.gang.emit(set(union, op("i64.or", union, mask.get))));
    return anyLane(union);
  }

  private activate(mask: Slot): void {
    this.assignMask(this.mask, mask.get);
  }

  private abandonIfEmpty(): void {
    this.gang.if(op("i32.eqz", this.anyIn(this.mask)), () => this.abandon());
  }

  private region(region: Region): void {
    if (this.depth > 0) {
      for (const instruction of region.body) this.instruction(instruction);
      return;
    }
    for (const instruction of region.body) this.outerInstruction(instruction);
    this.endStretch();
  }

  private outerInstruction(instruction: Instruction): void {
    const { op: name, results, regions } = instruction;
    const { effect } = OPS[name];
    const shared = (effect === "pure" || effect === "read") && this.values.isShared(results[0]!);
    if (
      isWorkgroupBarrier(instruction) ||
      (regions.length > 0 && this.analysis.flow(instruction).outer)
    ) {
      this.endStretch();
      this.instruction(instruction);
    } else if (effect === "terminator" || shared) this.instruction(instruction);
    else {
      this.inner(() => {
        this.values.fetchFor(instruction);
        this.instruction(instruction);
      });
      for (const result of results) this.values.offer(result);
    }
  }

  private instruction(instruction: Instruction): void {
    const { effect } = OPS[instruction.op];
    if (effect === "terminator") this.jump(instruction);
    else if (effect !== "construct") this.perform(instruction);
    else if (!this.speculate(instruction)) this.construct(instruction);
  }

  /** Computes both sides of a small `if` on which lanes disagree, and selects. */
  private speculate(construct: Instruction): boolean {
    const { op: name, args, regions, results } = construct;
    if (name !== "if" || this.analysis.shape(args[0]!).level !== LANE) return false;
    const ends = regions.map(({ body }) => body.at(-1)!);
    const work = regions.flatMap(({ body }) => body.slice(0, -1));
    if (work.length > MAX_SPECULATED || ends.some((end) => end.target !== construct)) return false;
    if (work.some((instruction) => OPS[instruction.op].effect !== "pure")) return false;
    for (const instruction of work) this.perform(instruction);
    const condition = this.values.one(args[0]!);
    for (const [index, result] of results.entries()) {
      const [yes, no] = ends.map((end) => this.values.get(end.args[index]!));
      this.values.define(
        result,
        yes!.map((leaf, at) => select(this.gang, condition, leaf, no![at]!)),
      );
    }
    return true;
  }

  private splits({ outer }: Flow, level: Level): boolean {
    return level >= (outer ? GANG : LANE);
  }

  private landing(
    label: Label,
    flow: Flow,
    arrivals: Arrivals,
    receivers: Local[],
    counts: boolean,
  ): Landing {
    const { outer } = flow;
    const parks = this.splits(flow, arrivals.level);
    const cells = receivers.map((receiver) => this.values.cellsFor(receiver, outer));
    const blends = arrivals.level === LANE && arrivals.times > 1;
    if (parks && !outer) {
      // Whatever their locals held before would otherwise count as live up to here.
      for (const { type, form, slots } of cells.flat()) {
        const zero = form === "vector" ? ZERO_VECTOR : literal(type, 0).parts;
        this.gang.emit(slots.map((slot) => slot.set(zero)));
      }
    }
    const arrived = parks && counts ? this.newMask(long(0n)) : undefined;
    return { label, receivers, cells, outer, parks, blends, arrived };
  }

  private construct(construct: Instruction): void {
    const { gang } = this;
    const flow = this.analysis.flow(construct);
    const { full } = gang;
    const thins = flow.escapes !== undefined && this.splits(flow, flow.escapes);
    const end = new Label("block");
    const exit = this.landing(end, flow, flow.exits, construct.results, thins);
    const entered = exit.parks && !thins ? this.newMask(this.mask.get) : undefined;
    this.exits.set(construct, exit);
    gang.emit(end);
    if (exit.parks) this.resume.push(end);
    if (construct.op === "loop") this.loop(construct, flow, exit.parks || thins);
    else if (construct.op === "block") this.region(construct.regions[0]!);
    else this.choose(construct, flow);
    gang.emit(END);
    if (exit.parks) {
      this.resume.pop();
      this.activate((entered ?? exit.arrived)!);
      if (thins) this.abandonIfEmpty();
    }
    gang.full = full && !thins;
    for (const [index, result] of construct.results.entries()) {
      this.values.defineIn(result, exit.cells[index]!, flow.outer);
    }
  }

  private loop(loop: Instruction, flow: Flow, thins: boolean): void {
    const { gang, values } = this;
    const body = loop.regions[0]!;
    const start = new Label("loop");
    const next = this.landing(start, flow, flow.continues, body.parameters, true);
    // Lanes that are still in the iteration need the old parameters while others are parked.
    const cells = next.parks
      ? body.parameters.map((value) => values.cellsFor(value, flow.outer))
      : next.cells;
    this.pass(loop.args, { ...next, cells, blends: false });
    this.continues.set(loop, next);
    gang.full &&= !thins;
    gang.emit(start);
    burnFuel(
      gang,
      this.fuel,
      int(flow.size * (flow.outer ? Math.ceil(this.invocations / gang.width) : 1)),
    );
    for (const [index, parameter] of body.parameters.entries()) {
      values.defineIn(parameter, cells[index]!, flow.outer);
    }
    if (next.parks) {
      this.resuming(() => this.region(body));
      this.eachGang(() => {
        const [from, to] = [next.cells, cells].map((all) =>
          all.flat().flatMap((cell) => cell.slots),
        );
        gang.emit(to!.map((slot, at) => slot.set(from![at]!.get)));
        gang.emit(this.mask.set(next.arrived!.get), next.arrived!.set(long(0n)));
      });
      gang.emit(branch(start, this.anyIn(this.mask)));
      this.abandon();
    } else this.region(body);
    gang.emit(END);
  }

  /** For each region but the last, whether a lane chooses it. */
  private conditions({ args, attributes }: Instruction): Lanes[] {
    const selector = this.values.one(args[0]!);
    if (!attributes.cases) return [selector];
    return attributes.cases.map((labels) => {
      return labels
        .map((label) => fromConstant(scalarConstant(selector.type, label)))
        .map((label) => apply(this.gang, "eq", selector, label))
        .reduce((either, equal) => apply(this.gang, "or", either, equal), literal(bool, 0));
    });
  }

  private choose(construct: Instruction, flow: Flow): void {
    const { gang } = this;
    const { regions } = construct;
    const { full } = gang;
    if (!this.splits(flow, this.analysis.shape(construct.args[0]!).level)) {
      for (const [index, condition] of this.conditions(construct).entries()) {
        gang.if(condition.parts, () => this.region(regions[index]!));
        gang.full = full;
      }
      this.region(regions.at(-1)!);
      return;
    }
    const masks = this.divide(construct, flow);
    for (const [index, region] of regions.entries()) {
      if (index === flow.tail) continue;
      gang.if(this.anyIn(masks[index]!), () => {
        this.resuming(() => {
          this.activate(masks[index]!);
          gang.full = false;
          this.region(region);
        });
        if (flow.tail === undefined) return;
        this.activate(masks[flow.tail]!);
        this.abandonIfEmpty();
      });
    }
    gang.full = false;
    if (flow.tail === undefined) this.abandon();
    else this.region(regions[flow.tail]!);
  }

  /** Shares the active lanes out among the regions. */
  private divide(construct: Instruction, { outer }: Flow): Slot[] {
    const { gang } = this;
    const masks = construct.regions.map(() => this.newMask(long(0n)));
    this.startStretch();
    if (outer) this.values.fetch(construct.args[0]!);
    let rest: Code = gang.mask;
    for (const [index, condition] of this.conditions(construct).entries()) {
      const chosen = gang.keep("i64", op("i64.and", rest, gang.bitsOf(condition)));
      rest = gang.keep("i64", op("i64.xor", rest, chosen));
      gang.emit(masks[index]!.set(chosen));
    }
    gang.emit(masks.at(-1)!.set(rest));
    if (outer) this.endStretch();
    return masks;
  }

  private jump({ op: name, target, args }: Instruction): void {
    const { gang } = this;
    const landing = target && (name === "exit" ? this.exits : this.continues).get(target)!;
    if (landing) this.pass(args, landing);
    if (landing?.arrived) {
      this.startStretch();
      gang.emit(landing.arrived.set(op("i64.or", landing.arrived.get, gang.mask)));
    }
    if (this.depth === 0) this.endStretch();
    if (landing && !landing.parks) gang.emit(branch(landing.label));
    else this.abandon();
  }

  /** Assigns all of a landing's cells at once. */
  private pass(args: readonly Value[], landing: Landing): void {
    if (this.depth > 0) {
      this.assign(args, landing, () => true);
      return;
    }
    const shared = (index: number): boolean => this.values.isShared(landing.receivers[index]!);
    const own = args.filter((_, index) => !shared(index));
    if (own.length > 0) {
      this.startStretch();
      for (const arg of own) this.values.fetch(arg);
      this.assign(args, landing, (index) => !shared(index));
    }
    this.endStretch();
    this.assign(args, landing, shared);
  }

  private assign(
    args: readonly Value[],
    { cells, blends }: Landing,
    wanted: (index: number) => boolean,
  ): void {
    const { gang, values } = this;
    const assignments = args.flatMap((arg, index) => {
      if (!wanted(index)) return [];
      return values.get(arg).map((leaf, at) => {
        const cell = cells[index]![at]!;
        const blended = blends ? select(gang, gang.active, leaf, contents(cell)) : leaf;
        const { parts } = values.snapshot(
          cell.form === "vector" ? gang.asVector(blended) : blended,
        );
        return cell.slots.map((slot, part) => slot.set(parts[part]!));
      });
    });
    gang.emit(assignments);
  }
}
