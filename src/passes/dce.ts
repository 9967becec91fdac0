import {
  allFunctions,
  definitionOf,
  type Instruction,
  type Local,
  type Module,
  type Region,
  rootOf,
  type Value,
} from "../ir/module.js";
import { OPS } from "../ir/ops/table.js";
import type { PointerType } from "../ir/types.js";
import type { Pass } from "./pass.js";

/**
 * Drops all that cannot affect memory: instructions, results and loop parameters, variables that
 * are only written, and unused private and workgroup globals. It keeps loops, which may not end.
 */
export const dce: Pass = {
  name: "dce",
  run(module: Module): void {
    const liveness = new Liveness();
    const regions = allFunctions(module).map(({ region }) => region);
    for (const region of regions) liveness.survey(region, undefined);
    liveness.propagate();
    for (const region of regions) liveness.sweep(region);
    module.globals = module.globals.filter((global) => {
      const { space } = global.type;
      return (space !== "private" && space !== "workgroup") || liveness.has(global);
    });
  },
};

function isEssential({ op, args }: Instruction): boolean {
  if (op === "load") {
    const root = rootOf(args[0]!);
    if (root.kind === "global") return root.volatile === true;
    return (root.type as PointerType).space !== "private";
  }
  if (op === "call" || op === "loop" || op === "return") return true;
  const { effect } = OPS[op];
  return effect === "write" || effect === "barrier";
}

class Liveness {
  private readonly live = new Set<Instruction | Value>();
  private readonly pending: (Instruction | Value)[] = [];
  private readonly parents = new Map<Instruction, Instruction>();
  /** What else is live if the key is: a construct's jumps, what they pass, a variable's stores. */
  private readonly needs = new Map<Instruction | Value, (Instruction | Value)[]>();

  has(value: Value): boolean {
    return this.live.has(value);
  }

  survey({ body }: Region, parent: Instruction | undefined): void {
    for (const instruction of body) {
      const { op, args, target } = instruction;
      if (parent) this.parents.set(instruction, parent);
      const root = op === "store" ? rootOf(args[0]!) : undefined;
      if (root && definitionOf(root, "variable")) this.need(root, instruction);
      else if (isEssential(instruction)) this.mark(instruction);
      if (target) this.need(target, instruction);
      for (const [index, receiver] of receiversOf(instruction)?.entries() ?? []) {
        this.need(receiver, args[index]!);
      }
      for (const inner of instruction.regions) this.survey(inner, instruction);
    }
  }

  propagate(): void {
    for (let next = this.pending.pop(); next; next = this.pending.pop()) {
      for (const needed of this.needs.get(next) ?? []) this.mark(needed);
      if ("kind" in next) {
        this.mark(definitionOf(next));
        continue;
      }
      this.mark(this.parents.get(next));
      if (!receiversOf(next)) for (const arg of next.args) this.mark(arg);
    }
  }

  sweep(region: Region): void {
    const isLive = (local: Local): boolean => this.live.has(local);
    region.body = region.body.filter((found) => this.live.has(found) || found.op === "unreachable");
    for (const instruction of region.body) {
      const receivers = receiversOf(instruction);
      if (receivers) instruction.args = instruction.args.filter((_, at) => isLive(receivers[at]!));
      if (instruction.regions.length === 0) continue;
      // The jumps inside are matched by position, so the lists shrink only after them.
      for (const inner of instruction.regions) this.sweep(inner);
      for (const inner of instruction.regions) inner.parameters = inner.parameters.filter(isLive);
      instruction.results = instruction.results.filter(isLive);
    }
  }

  private need(key: Instruction | Value, needed: Instruction | Value): void {
    const list = this.needs.get(key);
    if (list) list.push(needed);
    else this.needs.set(key, [needed]);
  }

  private mark(thing: Instruction | Value | undefined): void {
    if (!thing || this.live.has(thing)) return;
    this.live.add(thing);
    this.pending.push(thing);
  }
}

/** The results or parameters that an instruction's operands become, if it only passes them on. */
function receiversOf(instruction: Instruction): readonly Local[] | undefined {
  const { op, target } = instruction;
  if (op === "exit") return target!.results;
  if (op === "continue") return target!.regions[0]!.parameters;
  return op === "loop" ? instruction.regions[0]!.parameters : undefined;
}
