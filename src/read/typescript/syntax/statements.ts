import type {
  AnyNode,
  BreakStatement,
  ContinueStatement,
  LabeledStatement,
  ReturnStatement,
  ThrowStatement,
  VariableDeclaration,
} from "acorn";
import { present, propertyOf } from "../stage/containers.js";
import { describe, mistake } from "../stage/mistakes.js";
import { Dictionary } from "../stage/values.js";
import {
  evaluate,
  evaluateCondition,
  evaluateForEffect,
  unsupportedSyntax,
} from "./expressions.js";
import { forEachLoop } from "./for-each.js";
import { closure } from "./functions.js";
import { conditionalLoop } from "./loops.js";
import { bind } from "./patterns.js";
import type { JumpTarget, Scope } from "./scope.js";
import { switchStatement } from "./switch.js";

export function hoist(statements: readonly AnyNode[], scope: Scope): void {
  scope.declareLexical(statements);
  for (const node of statements) {
    if (node.type !== "FunctionDeclaration" || !node.id) continue;
    scope.declare(node.id.name, false, undefined);
    bind(node.id, closure(scope.frame.text, node, scope), scope, true);
  }
}

export function executeInOrder(statements: readonly AnyNode[], scope: Scope): undefined {
  for (const statement of statements) {
    if (scope.stage.flow.reachable) execute(statement, scope);
  }
}

export function executeAll(statements: readonly AnyNode[], scope: Scope): undefined {
  hoist(statements, scope);
  executeInOrder(statements, scope);
}

/** `labels` are those written just before the statement. */
export function execute(node: AnyNode, scope: Scope, labels: readonly string[] = []): undefined {
  scope.stage.spend(1);
  switch (node.type) {
    case "ExpressionStatement":
      return evaluateForEffect(node.expression, scope);
    case "VariableDeclaration":
      return declaration(node, scope);
    case "BlockStatement":
      return executeAll(node.body, scope.inner());
    case "IfStatement":
      return void scope.stage.flow.branch(
        evaluateCondition(node.test, scope),
        () => execute(node.consequent, scope),
        () => (node.alternate ? execute(node.alternate, scope) : undefined),
      );
    case "ForStatement":
    case "WhileStatement":
    case "DoWhileStatement":
      return conditionalLoop(node, scope, labels);
    case "ForOfStatement":
    case "ForInStatement":
      return forEachLoop(node, scope, labels);
    case "SwitchStatement":
      return switchStatement(node, scope);
    case "LabeledStatement":
      return labelled(node, scope, labels);
    case "BreakStatement":
    case "ContinueStatement":
      return leave(node, scope);
    case "ReturnStatement":
      return returnStatement(node, scope);
    case "ThrowStatement":
      throw thrown(node, scope);
    case "FunctionDeclaration":
    case "EmptyStatement":
    case "DebuggerStatement":
      return undefined;
    default:
      throw unsupportedSyntax(node, scope);
  }
}

function declaration(node: VariableDeclaration, scope: Scope): undefined {
  if (node.kind.endsWith("using")) throw unsupportedSyntax(node, scope);
  for (const { id, init } of node.declarations) {
    if (init) bind(id, evaluate(init, scope), scope, true);
    else if (node.kind !== "var") bind(id, undefined, scope, true);
  }
}

export function within(target: JumpTarget, scope: Scope, body: () => void): undefined {
  scope.frame.targets.push(target);
  body();
  scope.frame.targets.pop();
}

function labelled(
  { label, body }: LabeledStatement,
  scope: Scope,
  outer: readonly string[],
): undefined {
  const labels = [...outer, label.name];
  scope.stage.flow.block((end) => {
    return within({ labels, implicit: false, end }, scope, () => execute(body, scope, labels));
  });
}

function leave(node: BreakStatement | ContinueStatement, scope: Scope): undefined {
  const destination = node.type === "BreakStatement" ? "end" : "next";
  // The parser has checked that there is one.
  const target = scope.frame.targets.findLast((candidate) => {
    const named = node.label ? candidate.labels.includes(node.label.name) : candidate.implicit;
    return named && candidate[destination];
  })!;
  scope.at(node);
  scope.stage.flow.jump(target[destination]!);
}

function returnStatement(node: ReturnStatement, scope: Scope): undefined {
  const { end } = scope.frame;
  // What the kernel itself returns is dropped.
  const run = end ? evaluate : evaluateForEffect;
  const value = node.argument ? run(node.argument, scope) : undefined;
  scope.at(node);
  if (end) scope.stage.flow.jump(end, value);
  else scope.stage.flow.stop();
}

/** A `throw` that staging reaches refuses the kernel, as a static assertion does. */
function thrown(node: ThrowStatement, scope: Scope): Error {
  const error = evaluate(node.argument, scope);
  const message =
    error instanceof Dictionary ? present(propertyOf(scope.stage, error, "message")) : error;
  scope.at(node);
  return mistake(
    typeof message === "string" ? message : describe(message),
    "`throw` acts at compile time, unless a compile-time condition skips it",
  );
}
