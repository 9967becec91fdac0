/** Finds how often a loop runs, at most, by running it on what is constant. */
import { type Constant, isConstant } from "../ir/constants.js";
import { evaluate } from "../ir/evaluate.js";
import type { Instruction, Region, Value } from "../ir/module.js";

type Known = (Constant | undefined)[];

/** How often the body starts, which counts a last visit that only tests and leaves. */
export function countTrips(loop: Instruction, most: number): number | undefined {
  const region = loop.regions[0]!;
  let parameters: Known = loop.args.map((arg) => (isConstant(arg) ? arg : undefined));
  for (let trips = 1; trips <= most; trips++) {
    const run = new ConstantRun();
    run.bind(region.parameters, parameters);
    run.region(region);
    const next = run.continued.get(loop);
    if (!next) return trips;
    const previous = parameters;
    if (next.every((value, index) => value === previous[index])) return undefined;
    parameters = next;
  }
  return undefined;
}

/** One pass through a region. Where a choice is not known, it goes every way. */
class ConstantRun {
  readonly continued = new Map<Instruction, Known>();
  private readonly exited = new Map<Instruction, Known>();
  private readonly values = new Map<Value, Constant | undefined>();

  bind(names: readonly Value[], known: Known): void {
    for (const [index, name] of names.entries()) this.values.set(name, known[index]);
  }

  region({ body }: Region): void {
    for (const instruction of body) {
      const { op, target, results } = instruction;
      if (!target && instruction.regions.length === 0) {
        this.compute(instruction);
        continue;
      }
      const args = instruction.args.map((arg) => this.lookUp(arg));
      if (target) {
        const passed = op === "exit" ? this.exited : this.continued;
        const earlier = passed.get(target) ?? args;
        const agreed = args.map((arg, index) => (arg === earlier[index] ? arg : undefined));
        passed.set(target, agreed);
      } else {
        for (const inner of possibleRegions(instruction, args[0])) this.region(inner);
        const left = this.exited.get(instruction);
        if (!left) return;
        this.bind(results, left);
      }
    }
  }

  private lookUp(value: Value): Constant | undefined {
    return isConstant(value) ? value : this.values.get(value);
  }

  private compute(instruction: Instruction): void {
    const { args, results } = instruction;
    if (results.length !== 1 || !args.every((arg) => this.lookUp(arg))) return;
    const operands = args.map((arg) => this.lookUp(arg)!);
    this.values.set(results[0]!, evaluate(instruction, operands));
  }
}

function possibleRegions(construct: Instruction, choice: Constant | undefined): readonly Region[] {
  const { op, regions, attributes } = construct;
  if (choice?.kind !== "scalar" || (op !== "if" && op !== "switch")) return regions;
  if (op === "if") return [regions[choice.value ? 0 : 1]!];
  return [regions.at(attributes.cases!.findIndex((values) => values.includes(choice.value)))!];
}
