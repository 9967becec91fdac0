/** A loop that compile-time values bound is unrolled. Any other runs on the device. */
import type {
  AnyNode,
  DoWhileStatement,
  ForInStatement,
  ForOfStatement,
  ForStatement,
  Pattern,
  WhileStatement,
} from "acorn";
import { constant } from "../../../ir/constants.js";
import { HeddleError } from "../../../ir/error.js";
import { definitionOf } from "../../../ir/module.js";
import { u32 } from "../../../ir/types.js";
import { fits, negate, truthOf } from "../stage/coerce.js";
import { itemAt, lengthOf, present, propertiesOf } from "../stage/containers.js";
import type { Flow, Join } from "../stage/flow.js";
import { elementsOf, getMember } from "../stage/members.js";
import { arrayLength } from "../stage/memory.js";
import { mistake } from "../stage/mistakes.js";
import { binary } from "../stage/operators.js";
import { attempt, runtimeLoop } from "../stage/runtime-loop.js";
import type { Stage } from "../stage/stage.js";
import {
  Cell,
  isNumeric,
  List,
  Reference,
  Runtime,
  Sequence,
  type Staged,
  tick,
} from "../stage/values.js";
import { evaluate, evaluateCondition, evaluateForEffect } from "./expressions.js";
import { bind } from "./patterns.js";
import type { Scope } from "./scope.js";
import { execute, executeAll, within } from "./statements.js";

type ConditionalLoop = ForStatement | WhileStatement | DoWhileStatement;
type Labels = readonly string[];

/** Past this many copies of a body that emits code, unrolling was surely not meant. */
const MAX_UNASKED_COPIES = 256;

/** A term of `a && b && ...`. Minifiers move a leading `if (x) break` into the test as one. */
interface Term {
  readonly node: AnyNode;
  readonly negated: boolean;
}

function termsOf(node: AnyNode | null | undefined, negated = false): Term[] {
  if (!node) return [];
  if (node.type === "UnaryExpression" && node.operator === "!")
    return termsOf(node.argument, !negated);
  if (node.type === "LogicalExpression" && node.operator === (negated ? "||" : "&&")) {
    return [...termsOf(node.left, negated), ...termsOf(node.right, negated)];
  }
  return [{ node, negated }];
}

function holds({ node, negated }: Term, scope: Scope): boolean | Runtime {
  const condition = evaluateCondition(node, scope);
  return negated ? negate(scope.stage.b, condition) : condition;
}

function leaveUnless(condition: boolean | Runtime, end: Join, { flow }: Stage): void {
  flow.branch(
    condition,
    () => undefined,
    () => void flow.jump(end),
  );
}

function leaveUnlessAll(terms: readonly Term[], end: Join, scope: Scope): void {
  for (const term of terms) {
    if (!scope.stage.flow.reachable) return;
    const condition = holds(term, scope);
    if (condition instanceof Runtime) checkCanFail(condition);
    leaveUnless(condition, end, scope.stage);
  }
}

/** Counting an unsigned value down with `i >= 0` would hang the device. */
function checkCanFail({ value }: Runtime): void {
  const bound = definitionOf(value, "ge")?.args[1] ?? definitionOf(value, "le")?.args[0];
  if (bound?.kind !== "scalar" || bound.type.signed || bound.bits !== 0n) return;
  throw mistake(
    `a ${bound.type.name} is always at least 0, so this never ends the loop`,
    "count down with an i32, or test `i > 0` and use `i - 1`",
  );
}

function stageBody(body: AnyNode, scope: Scope, labels: Labels, end: Join): void {
  const { flow } = scope.stage;
  if (!flow.reachable) return;
  flow.block((next) =>
    within({ labels, implicit: true, end, next }, scope, () => execute(body, scope)),
  );
}

export function conditionalLoop(node: ConditionalLoop, outer: Scope, labels: Labels): undefined {
  const { flow } = outer.stage;
  const scope = outer.inner();
  const { init, update } = node.type === "ForStatement" ? node : { init: null, update: null };
  if (init?.type === "VariableDeclaration") executeAll([init], scope);
  else if (init) evaluateForEffect(init, scope);
  if (attempt(flow, () => unroll(node, scope, labels))) return;
  const terms = termsOf(node.test);
  scope.at(node);
  if (update?.type === "UpdateExpression") typeCounter(update.argument, scope);
  if (update?.type === "AssignmentExpression") typeCounter(update.left, scope);
  runtimeLoop(flow, (end) => {
    if (node.type !== "DoWhileStatement") leaveUnlessAll(terms, end, scope);
    stageBody(node.body, scope, labels, end);
    if (node.type === "DoWhileStatement") leaveUnlessAll(terms, end, scope);
    if (update && flow.reachable) evaluateForEffect(update, scope);
  });
}

/** Saves staging the body a second time only to learn that `i++` changes `i`. */
function typeCounter(node: AnyNode, scope: Scope): void {
  const { flow } = scope.stage;
  const cell = node.type === "Identifier" ? scope.find(node.name) : undefined;
  if (!cell?.hint || cell.hint.bits < 32 || cell.constant) return;
  const value = flow.read(cell);
  if (isNumeric(value) && fits(value, cell.hint))
    flow.write(cell, new Runtime(constant(cell.hint, value)));
}

/** Whether `action` gives a new compile-time value to a cell that was there before it. */
function makesProgress(flow: Flow, action: () => void): boolean {
  const [started, before] = [tick(), flow.oldestProgress];
  flow.oldestProgress = Number.POSITIVE_INFINITY;
  action();
  const progressed = flow.oldestProgress < started;
  flow.oldestProgress = Math.min(flow.oldestProgress, before);
  return progressed;
}

/** Gives up, and returns false, on finding that compile-time values do not bound the loop. */
function unroll(node: ConditionalLoop, first: Scope, labels: Labels): boolean {
  const { flow, b } = first.stage;
  const [bound, ...others] = termsOf(node.test);
  const endless = !bound || bound.node.type === "Literal";
  let scope = first;
  let bounded = true;
  const test = (end: Join): void => {
    if (!bound || !flow.reachable) return;
    const condition = holds(bound, scope);
    bounded = typeof condition === "boolean";
    if (!bounded) return;
    leaveUnless(condition, end, scope.stage);
    leaveUnlessAll(others, end, scope);
  };
  const iterate = (end: Join): void => {
    if (node.type !== "DoWhileStatement") test(end);
    if (bounded) stageBody(node.body, scope, labels, end);
    if (node.type === "DoWhileStatement") test(end);
  };
  const update = (): boolean => {
    if (node.type !== "ForStatement") return false;
    scope = scope.renewed();
    return makesProgress(flow, () => node.update && evaluateForEffect(node.update, scope));
  };
  flow.block((end) => {
    for (let copies = 0; bounded; ) {
      const emitted = b.region.body.length;
      const progressed = makesProgress(flow, () => iterate(end));
      if (!flow.reachable || !bounded) break;
      if (b.region.body.length > emitted) copies++;
      const tooMany = copies > MAX_UNASKED_COPIES;
      bounded = (update() || progressed) && !(endless && (tooMany || end.edges.length > 0));
      if (bounded && tooMany) throw tooManyCopies(node, scope);
    }
    return undefined;
  });
  return bounded;
}

function tooManyCopies(node: ConditionalLoop, scope: Scope): HeddleError {
  scope.at(node.test!);
  const reason = `this test is known at compile time, so the loop would unroll over ${MAX_UNASKED_COPIES} times`;
  return new HeddleError("limit", reason, {
    hint: "keep it a loop with a typed counter, `let i = t.u32(0)`, or unroll it with `for (const i of t.range(n))`",
  });
}

export function forEachLoop(
  node: ForOfStatement | ForInStatement,
  outer: Scope,
  labels: Labels,
): undefined {
  const { stage } = outer;
  const { flow } = stage;
  const source = evaluate(node.right, outer);
  outer.at(node.right);
  const visit = (item: Staged, end: Join): void => {
    const scope = outer.inner();
    const { left } = node;
    scope.declareLexical([left]);
    const declaring = left.type === "VariableDeclaration";
    bind(declaring ? left.declarations[0]!.id : (left as Pattern), item, scope, declaring);
    stageBody(node.body, scope, labels, end);
  };
  if (node.type === "ForOfStatement" && source instanceof Sequence) {
    return count(source, outer, visit);
  }
  if (
    node.type === "ForOfStatement" &&
    source instanceof Reference &&
    source.type.kind === "array"
  ) {
    const indices = new Sequence(new Runtime(constant(u32, 0)), arrayLength(stage, source), 1);
    return count(indices, outer, (index, end) => visit(getMember(stage, source, index), end));
  }
  let list = source;
  if (node.type === "ForInStatement")
    list = new List(propertiesOf(stage, source).map(([key]) => key));
  const items = list instanceof List ? list : new List(elementsOf(stage, list));
  flow.block((end) => {
    for (let index = 0; flow.reachable && index < lengthOf(stage, items); index++) {
      visit(present(itemAt(stage, items, index)), end);
    }
    return undefined;
  });
}

function count(
  { start, end: limit, step }: Sequence,
  { stage }: Scope,
  visit: (index: Staged, end: Join) => void,
): undefined {
  const { flow, b } = stage;
  const counter = new Cell(start);
  const downward = isNumeric(step) && step < 0;
  const { location } = b;
  const after = (index: Staged): Staged => {
    if (!downward) return binary(stage, "+", index, step);
    if (step === -1) return binary(stage, "-", index, 1);
    // A longer step could pass zero, and wrap round.
    const left = binary(stage, "-", index, limit);
    const short = truthOf(b, binary(stage, "<", left, -step));
    const stepped = binary(stage, "-", index, -step);
    return flow.branch(
      short,
      () => limit,
      () => stepped,
    );
  };
  runtimeLoop(flow, (end) => {
    const index = flow.read(counter);
    b.location = location;
    leaveUnless(truthOf(b, binary(stage, downward ? ">" : "<", index, limit)), end, stage);
    visit(index, end);
    b.location = location;
    if (flow.reachable) flow.write(counter, after(index));
  });
}
