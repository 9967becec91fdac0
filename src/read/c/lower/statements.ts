import { invalid, unsupported } from "../../common/errors.js";
import type { Attribute, Statement, StatementOf } from "../syntax.js";
import { VOID } from "../types.js";
import { Target, withState } from "./constructs.js";
import type { FrontEnd } from "./front-end.js";
import { lowerLabelled } from "./goto.js";
import { lowerSwitch } from "./switch.js";

/** Lowers statements in the current scope. */
export function lowerStatements(front: FrontEnd, statements: readonly Statement[]): void {
  if (statements.some(({ kind }) => kind === "label")) lowerLabelled(front, statements);
  else for (const statement of statements) lowerStatement(front, statement);
}

export function lowerStatement(front: FrontEnd, statement: Statement): void {
  const run = (): void => front.at(statement.location, () => dispatch(front, statement));
  // Code that nothing reaches is checked, and then dropped.
  if (front.b.terminated) front.b.detached(run);
  else run();
}

function inScope(front: FrontEnd, body: () => void): void {
  front.scopes.within(() => withState(front, { hoisted: undefined }, body));
}

function lowerInner(front: FrontEnd, statement: Statement | undefined): void {
  if (statement) inScope(front, () => lowerStatement(front, statement));
}

function dispatch(front: FrontEnd, statement: Statement): void {
  const state = front.current!;
  switch (statement.kind) {
    case "declaration":
      front.declare(statement);
      break;
    case "expression":
      front.operand(statement.expression);
      break;
    case "block":
      inScope(front, () => lowerStatements(front, statement.body));
      break;
    case "if": {
      const target = new Target(front, "if");
      target.construct.args = [front.test(statement.condition)];
      target.build(
        () => lowerInner(front, statement.whenTrue),
        () => lowerInner(front, statement.whenFalse),
      );
      break;
    }
    case "loop":
      inScope(front, () => lowerLoop(front, statement));
      break;
    case "switch":
      inScope(front, () => lowerSwitch(front, statement));
      break;
    case "break":
    case "continue": {
      const jump = state[statement.kind];
      const around = statement.kind === "break" ? "a loop or a switch" : "a loop";
      if (!jump) throw invalid(`"${statement.kind}" must be inside ${around}`);
      jump();
      break;
    }
    case "goto": {
      const jump = state.labels.get(statement.name);
      const hint = "the label must be in this block or in one around it";
      if (!jump)
        throw unsupported(
          `a goto that enters a block to find "${statement.name}"`,
          undefined,
          hint,
        );
      jump();
      break;
    }
    case "return":
      lowerReturn(front, statement);
      break;
    case "case":
      throw invalid("a case label must stand directly in a switch");
    case "label":
      break;
  }
}

function lowerReturn(front: FrontEnd, { value }: StatementOf<"return">): void {
  const { result } = front.current!;
  if (result !== VOID) {
    if (!value) throw invalid(`this function must return ${front.describe(result)}`);
    front.b.return([front.value(value, result).value]);
  } else {
    if (value && front.result(value).type !== VOID) throw invalid("this function returns no value");
    front.b.return();
  }
}

function wishToUnroll(front: FrontEnd, attributes: readonly Attribute[]): boolean | undefined {
  for (const { name, args } of attributes) {
    if (["dont_unroll", "nounroll", "loop"].includes(name)) return false;
    if (name === "unroll" || name === "opencl_unroll_hint") {
      return !args[0] || front.integer(args[0], "the count") !== 1n;
    }
  }
  return undefined;
}

function lowerLoop(front: FrontEnd, node: StatementOf<"loop">): void {
  const { b } = front;
  const { start, condition, testsFirst, step, body } = node;
  if (start) lowerStatement(front, start);
  const loop = new Target(front, "loop");
  const trip = new Target(front);
  const unroll = wishToUnroll(front, node.attributes);
  if (unroll !== undefined) loop.construct.attributes = { unroll };

  const test = (): void => {
    if (!condition) return;
    if (condition.kind === "declaration") front.declare(condition);
    const holds = front.test(
      condition.kind === "declaration"
        ? { kind: "name", name: condition.declarators[0]?.name ?? "", location: condition.location }
        : condition,
    );
    if (holds.kind !== "scalar") b.if(holds, [], () => {}, loop.exit);
    else if (!holds.value) loop.exit();
  };
  const reachably = (action: () => void): void => {
    if (b.terminated) b.detached(action);
    else action();
  };

  loop.build(() => {
    if (testsFirst) test();
    reachably(() => {
      // Lanes that continue early rejoin the others at the end of the trip.
      const jumps = { break: loop.exit, continue: trip.exit };
      trip.enclose(b.detached(() => withState(front, jumps, () => lowerInner(front, body))));
    });
    reachably(() => {
      if (step) front.operand(step);
      if (!testsFirst) test();
    });
    loop.repeat();
  });
}
