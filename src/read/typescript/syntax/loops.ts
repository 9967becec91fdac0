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
import { u32 } from "../../../ir/types.js";
import { fits, negate, truthOf } from "../stage/coerce.js";
import { itemAt, lengthOf, present, propertiesOf } from "../stage/containers.js";
import type { Join } from "../stage/flow.js";
import { elementsOf, getMember } from "../stage/members.js";
import { arrayLength } from "../stage/memory.js";
import { binary } from "../stage/operators.js";
import { attempt, runtimeLoop } from "../stage/runtime-loop.js";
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

function leaveUnless(condition: boolean | Runtime, end: Join, { stage: { flow } }: Scope): void {
  flow.branch(
    condition,
    () => undefined,
    () => void flow.jump(end),
  );
}

function leaveUnlessAll(terms: readonly Term[], end: Join, scope: Scope): void {
  for (const term of terms) {
    if (scope.stage.flow.reachable) leaveUnless(holds(term, scope), end, scope);
  }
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
  const counters = update?.type === "UpdateExpression" ? [update.argument] : [];
  for (const counter of counters) typeCounter(counter, scope);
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

/** Gives up, and returns false, on finding that compile-time values do not bound the loop. */
function unroll(node: ConditionalLoop, first: Scope, labels: Labels): boolean {
  const { flow, b } = first.stage;
  const [bound, ...others] = termsOf(node.test);
  const endless = !bound || bound.node.type === "Literal";
  let bounded = true;
  const test = (end: Join, scope: Scope): void => {
    if (!bound || !flow.reachable) return;
    const condition = holds(bound, scope);
    bounded = typeof condition === "boolean";
    if (!bounded) return;
    leaveUnless(condition, end, scope);
    leaveUnlessAll(others, end, scope);
  };
  flow.block((end) => {
    let [scope, copies] = [first, 0];
    while (flow.reachable && bounded) {
      const [started, emitted, progress] = [tick(), b.region.body.length, flow.oldestProgress];
      flow.oldestProgress = Number.POSITIVE_INFINITY;
      if (node.type !== "DoWhileStatement") test(end, scope);
      if (bounded) stageBody(node.body, scope, labels, end);
      if (node.type === "DoWhileStatement") test(end, scope);
      const updates = node.type === "ForStatement" && node.update;
      if (updates && flow.reachable && bounded) {
        scope = scope.renewed();
        evaluateForEffect(updates, scope);
      }
      const stuck = !updates && flow.oldestProgress >= started;
      if (flow.reachable && (stuck || (endless && end.edges.length > 0))) bounded = false;
      flow.oldestProgress = Math.min(flow.oldestProgress, progress);
      if (
        b.region.body.length > emitted &&
        ++copies > MAX_UNASKED_COPIES &&
        flow.reachable &&
        bounded
      ) {
        if (endless) bounded = false;
        else throw tooManyCopies(node, scope);
      }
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
  range: Sequence,
  scope: Scope,
  visit: (index: Staged, end: Join) => void,
): undefined {
  const { stage } = scope;
  const { flow, b } = stage;
  const counter = new Cell(range.start);
  const before = isNumeric(range.step) && range.step < 0 ? ">" : "<";
  const { location } = b;
  runtimeLoop(flow, (end) => {
    const index = flow.read(counter);
    b.location = location;
    leaveUnless(truthOf(b, binary(stage, before, index, range.end)), end, scope);
    visit(index, end);
    if (!flow.reachable) return;
    b.location = location;
    const downward = isNumeric(range.step) && range.step < 0;
    flow.write(
      counter,
      downward ? binary(stage, "-", index, -range.step) : binary(stage, "+", index, range.step),
    );
  });
}
