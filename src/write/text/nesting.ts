/** Decides which values are written inside the expression that uses them. */
import { type Instruction, type Region, rootOf, type Value } from "../../ir/module.js";
import { OPS } from "../../ir/ops/table.js";
import { countUses } from "../../ir/rewrite.js";
import type { Dialect, Placement } from "./dialect.js";

/** Past either of these, an expression is easier to read in two statements. */
const DEEPEST = 8;
const MOST_OPS = 14;

export interface Nesting {
  /** These get no statement: each use spells them. */
  readonly nested: ReadonlySet<Instruction>;
  readonly uses: ReadonlyMap<Value, number>;
}

/** What an expression holds, nested operands included. */
interface Shape {
  depth: number;
  ops: number;
  /** If it reads memory, how many statements that may write had gone by. */
  readsAt: number | undefined;
}

export function planNesting(body: Region, dialect: Pick<Dialect, "placement">): Nesting {
  const uses = countUses(body);
  const nested = new Set<Instruction>();
  /** The steps of access paths, into memory or into values, and the built-ins they may start at. */
  const inPlace = new Set<Instruction>();
  let writes = 0;

  function visit(region: Region): void {
    // Only values of the same region may move, and so none moves into a loop or a branch.
    const movable = new Map<Value, Shape>();

    function absorb(operand: Value, into: Shape, keepsNames: boolean): void {
      if (operand.kind !== "local" || !operand.definition || uses.get(operand) !== 1) return;
      if (inPlace.has(operand.definition)) {
        for (const arg of operand.definition.args) absorb(arg, into, true);
        return;
      }
      const shape = movable.get(operand);
      if (!shape || (keepsNames && operand.name)) return;
      if (shape.readsAt !== undefined && shape.readsAt !== writes) return;
      if (shape.depth >= DEEPEST || into.ops + shape.ops > MOST_OPS) return;
      nested.add(operand.definition);
      into.depth = Math.max(into.depth, shape.depth + 1);
      into.ops += shape.ops;
      into.readsAt ??= shape.readsAt;
    }

    for (const instruction of region.body) {
      const placement = dialect.placement(instruction);
      if (placement === "inPlace" || isPathStep(instruction, placement)) {
        inPlace.add(instruction);
        nested.add(instruction);
        continue;
      }
      const { effect } = OPS[instruction.op];
      const shape: Shape = { depth: 1, ops: 1, readsAt: effect === "read" ? writes : undefined };
      // Each operand of a jump or a loop is an assignment of its own, to a variable with a name.
      const assigns = effect === "terminator" || instruction.op === "loop";
      for (const arg of placement === "repeatsOperands" ? [] : instruction.args) {
        absorb(arg, assigns ? { ...shape } : shape, !assigns);
      }
      if (effect === "pure" || (effect === "read" && !mustHappen(instruction))) {
        if (placement !== "named") movable.set(instruction.result, shape);
      } else if (effect !== "allocate") {
        writes++;
      }
      for (const inner of instruction.regions) visit(inner);
    }
  }

  visit(body);
  return { nested, uses };
}

function isPathStep({ op, results }: Instruction, placement: Placement | undefined): boolean {
  if (op === "extract") return !results[0]!.name && placement !== "named";
  return op === "element" || op === "member";
}

function mustHappen(load: Instruction): boolean {
  const root = rootOf(load.args[0]!);
  return root.kind === "global" && Boolean(root.volatile || root.coherent);
}

/** Calls `visit` for each value with a name of its own that the expression for `value` mentions. */
export function forEachMention(
  value: Value,
  nesting: Nesting,
  visit: (mentioned: Value) => void,
): void {
  if (value.kind !== "local") return;
  if (!value.definition || !nesting.nested.has(value.definition)) visit(value);
  else for (const arg of value.definition.args) forEachMention(arg, nesting, visit);
}
