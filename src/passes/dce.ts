import {
  allFunctions,
  definitionOf,
  Instruction,
  Local,
  type Module,
  type Region,
  receiversOf,
  rootOf,
  spaceOf,
  type Value,
} from "../ir/module.js";
import { OPS } from "../ir/ops/table.js";
import type { Pass } from "./pass.js";

/**
 * Drops all that cannot affect memory: instructions, results and loop parameters, variables that
 * are only written, and unused private and workgroup globals. It keeps loops, which may not end.
 */
export const dce: Pass = dceKeeping(() => false);

/** As `dce`, but it also keeps the instructions that `isKept` names. */
export function dceKeeping(isKept: (instruction: Instruction) => boolean): Pass {
  return {
    name: "dce",
    run(module: Module): void {
      const liveness = new Liveness(isKept);
      const regions = allFunctions(module).map(({ region }) => region);
      for (const region of regions) {
        for (const parameter of region.parameters) liveness.number(parameter, undefined);
        liveness.survey(region, undefined);
      }
      liveness.propagate();
      for (const region of regions) liveness.sweep(region);
      module.globals = module.globals.filter((global) => {
        const { space } = global.type;
        return (space !== "private" && space !== "workgroup") || liveness.has(global);
      });
    },
  };
}

function isEssential({ op, args }: Instruction): boolean {
  if (op === "load") {
    const root = rootOf(args[0]!);
    if (root.kind === "global") return root.volatile === true;
    return spaceOf(root) !== "private";
  }
  if (op === "call" || op === "loop" || op === "return") return true;
  const { effect } = OPS[op];
  return effect === "write" || effect === "barrier";
}

type Node = Instruction | Local;

const NOTHING: Node[] = [];

class Liveness {
  /** These three go by `slot`. */
  private readonly live: boolean[] = [];
  private readonly parents: (Instruction | undefined)[] = [];
  /** What else is live if a node is: a construct's jumps, what they pass, a variable's stores. */
  private readonly needs: (Node | Value)[][] = [];
  private readonly globals = new Set<Value>();
  private readonly pending: Instruction[] = [];
  private readonly pendingLocals: Local[] = [];

  constructor(private readonly isKept: (instruction: Instruction) => boolean) {}

  has(global: Value): boolean {
    return this.globals.has(global);
  }

  survey({ body }: Region, parent: Instruction | undefined): void {
    for (const instruction of body) {
      const { op, args, target, regions } = instruction;
      this.number(instruction, parent);
      for (const result of instruction.results) this.number(result, instruction);
      for (const inner of regions) {
        for (const parameter of inner.parameters) this.number(parameter, undefined);
      }
      const root = op === "store" ? rootOf(args[0]!) : undefined;
      if (this.isKept(instruction)) this.markInstruction(instruction);
      else if (root && definitionOf(root, "variable")) this.need(root as Local, instruction);
      else if (isEssential(instruction)) this.markInstruction(instruction);
      if (target) this.need(target, instruction);
      const receivers = receiversOf(instruction);
      for (let at = 0; receivers && at < receivers.length; at++) {
        this.need(receivers[at]!, args[at]!);
      }
      for (const inner of regions) this.survey(inner, instruction);
    }
  }

  propagate(): void {
    const { pending, pendingLocals } = this;
    while (pending.length > 0 || pendingLocals.length > 0) {
      const instruction = pending.pop();
      const slot = instruction ? instruction.slot : pendingLocals.pop()!.slot;
      const parent = this.parents[slot];
      if (parent) this.markInstruction(parent);
      for (const needed of this.needs[slot]!) {
        if (needed instanceof Instruction) this.markInstruction(needed);
        else this.markValue(needed);
      }
      if (!instruction || receiversOf(instruction)) continue;
      for (const arg of instruction.args) this.markValue(arg);
    }
  }

  sweep(region: Region): void {
    const { body } = region;
    let kept = 0;
    for (const instruction of body) {
      if (!this.live[instruction.slot] && instruction.op !== "unreachable") continue;
      body[kept++] = instruction;
      const receivers = receiversOf(instruction);
      if (receivers) instruction.args = this.liveAmong(instruction.args, receivers);
      if (instruction.regions.length > 0) this.sweepConstruct(instruction);
    }
    if (kept < body.length) body.length = kept;
  }

  private sweepConstruct(construct: Instruction): void {
    for (const inner of construct.regions) this.sweep(inner);
    // The jumps inside are matched by position, so the lists shrink only after them.
    for (const inner of construct.regions) {
      inner.parameters = this.liveAmong(inner.parameters, inner.parameters);
    }
    construct.results = this.liveAmong(construct.results, construct.results);
  }

  /** Those of `values` whose counterparts in `receivers` are live. */
  private liveAmong<T extends Value>(values: T[], receivers: readonly Local[]): T[] {
    return values.length === 0 ? values : values.filter((_, at) => this.live[receivers[at]!.slot]);
  }

  /** `parent` is the construct around an instruction, or the instruction that gives a value. */
  number(node: Node, parent: Instruction | undefined): void {
    node.slot = this.live.length;
    this.live.push(false);
    this.parents.push(parent);
    this.needs.push(NOTHING);
  }

  private need({ slot }: Node, needed: Node | Value): void {
    if (this.needs[slot] === NOTHING) this.needs[slot] = [needed];
    else this.needs[slot]!.push(needed);
  }

  private markInstruction(instruction: Instruction): void {
    if (this.live[instruction.slot]) return;
    this.live[instruction.slot] = true;
    this.pending.push(instruction);
  }

  private markValue(value: Value): void {
    if (!(value instanceof Local)) {
      if (value.kind === "global") this.globals.add(value);
    } else if (!this.live[value.slot]) {
      this.live[value.slot] = true;
      this.pendingLocals.push(value);
    }
  }
}
