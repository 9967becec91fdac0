/** The IR's cases never fall through, so one that is fallen into follows a block of its own. */
import { checkLimit } from "../../../ir/limits.js";
import type { Region } from "../../../ir/module.js";
import { type Scalar, toScalar } from "../../../ir/scalar.js";
import type { ScalarType } from "../../../ir/types.js";
import { invalid } from "../../common/errors.js";
import type { Statement, StatementOf } from "../syntax.js";
import { hoistingVariables, Target, withState } from "./constructs.js";
import type { FrontEnd } from "./front-end.js";
import { lowerStatements } from "./statements.js";

interface Clause {
  readonly values: Scalar[];
  isDefault: boolean;
  readonly statements: Statement[];
}

interface Arm extends Clause {
  readonly code: Region;
  /** Where the clause before falls into this one: the block that its code follows. */
  readonly entry: Target | undefined;
}

function clausesOf(front: FrontEnd, body: readonly Statement[], type: ScalarType): Clause[] {
  const clauses: Clause[] = [];
  const seen = new Set<Scalar | undefined>();
  for (const statement of body) {
    if (statement.kind !== "case") {
      clauses.at(-1)!.statements.push(statement);
      continue;
    }
    if (clauses.at(-1)?.statements.length !== 0) {
      clauses.push({ values: [], isDefault: false, statements: [] });
    }
    const value = statement.value && toScalar(type, front.integer(statement.value, "a case"));
    if (seen.has(value)) {
      const label = value === undefined ? "a default" : `a case ${value}`;
      throw invalid(`this switch already has ${label}`, statement.location);
    }
    seen.add(value);
    if (value === undefined) clauses.at(-1)!.isDefault = true;
    else clauses.at(-1)!.values.push(value);
  }
  return clauses;
}

export function lowerSwitch(front: FrontEnd, node: StatementOf<"switch">): void {
  const selector = front.selector(front.value(node.selector));
  const firstCase = node.body.findIndex(({ kind }) => kind === "case");
  const skipped = firstCase < 0 ? node.body : node.body.slice(0, firstCase);
  hoistingVariables(front, () => {
    const { b } = front;
    const whole = new Target(front);
    // What stands before the first case never runs, but it may declare names.
    b.detached(() =>
      withState(front, { break: whole.exit }, () => lowerStatements(front, skipped)),
    );
    const clauses = clausesOf(front, node.body.slice(skipped.length), selector.type as ScalarType);
    const arms = lowerClauses(front, clauses, whole);
    const joined = arms.filter((arm) => arm.entry);
    checkLimit("regionDepth", joined.length);
    const choice = joined.length === 0 ? whole : new Target(front);
    const listed = arms.filter((arm) => !arm.isDefault);
    choice.construct.op = "switch";
    choice.construct.args = [selector.value];
    choice.construct.attributes = { cases: listed.map((arm) => arm.values) };
    const bodies = [...listed, arms.find((arm) => arm.isDefault)].map((arm) => {
      if (!arm) return whole.exit;
      return arm.entry?.exit ?? ((): void => b.adopt(arm.code));
    });
    // The switch lies innermost. Each joined arm follows a block round all that comes before it.
    const upTo = (count: number): void => {
      const arm = joined[count - 1];
      if (!arm) {
        choice.buildAll(bodies);
        return;
      }
      arm.entry!.build(() => upTo(count - 1));
      b.adopt(arm.code);
    };
    if (choice === whole) upTo(0);
    else whole.build(() => upTo(joined.length));
  });
}

function lowerClauses(front: FrontEnd, clauses: readonly Clause[], whole: Target): Arm[] {
  const { b } = front;
  let entry: Target | undefined;
  return clauses.map((clause, index) => {
    const own = entry;
    const code = b.detached(() => {
      withState(front, { break: whole.exit }, () => lowerStatements(front, clause.statements));
      entry = b.terminated || index === clauses.length - 1 ? undefined : new Target(front);
      (entry ?? whole).exit();
    });
    return { ...clause, code, entry: own };
  });
}
