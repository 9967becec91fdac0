/**
 * `goto`, to a label in the same block or one around it. A jump forward leaves a block that ends at
 * the label, and a jump back repeats a loop that starts there.
 */
import { checkLimit } from "../../../ir/limits.js";
import { invalid, unsupported } from "../../common/errors.js";
import { type Statement, type StatementOf, statementsIn } from "../syntax.js";
import { hoistingVariables, Target } from "./constructs.js";
import type { FrontEnd } from "./front-end.js";
import { lowerStatement } from "./statements.js";

/** The statements from `start` up to, but not including, `end`. */
interface Span {
  readonly label: StatementOf<"label">;
  readonly isLoop: boolean;
  start: number;
  end: number;
}

function forEachGoto(statement: Statement, visit: (label: string) => void): void {
  if (statement.kind === "goto") visit(statement.name);
  for (const inner of statementsIn(statement)) forEachGoto(inner, visit);
}

function spansOf(statements: readonly Statement[]): Span[] {
  const labels = new Map<string, { forward: Span; back: Span }>();
  statements.forEach((label, at) => {
    if (label.kind !== "label") return;
    if (labels.has(label.name)) {
      throw invalid(`there are two labels "${label.name}"`, label.location);
    }
    const empty = { label, start: at, end: at };
    labels.set(label.name, {
      forward: { ...empty, isLoop: false },
      back: { ...empty, isLoop: true },
    });
  });
  statements.forEach((statement, at) => {
    forEachGoto(statement, (name) => {
      const { forward, back } = labels.get(name) ?? {};
      if (forward) forward.start = Math.min(forward.start, at);
      if (back) back.end = Math.max(back.end, at + 1);
    });
  });
  const spans = [...labels.values()].flatMap(({ forward, back }) => [forward, back]);
  return spans.filter(({ start, end }) => start < end);
}

function crosses(first: Span, second: Span): boolean {
  return first.start < second.start && second.start < first.end && first.end < second.end;
}

/** Groups the spans so that no two groups overlap. They are in the order of the code. */
function overlapping(spans: readonly Span[]): Span[][] {
  const groups: Span[][] = [];
  let end = 0;
  for (const span of spans.toSorted((a, b) => a.start - b.start)) {
    if (span.start >= end) groups.push([]);
    groups.at(-1)!.push(span);
    end = Math.max(end, span.end);
  }
  return groups;
}

/** Widens spans until none cross: a loop may end later, and a block start earlier. */
function nest(spans: Span[]): Span[] {
  checkLimit("regionDepth", spans.length);
  for (let changed = true; changed; ) {
    changed = false;
    for (const first of spans) {
      for (const second of spans) {
        if (!crosses(first, second)) continue;
        if (!second.isLoop) second.start = first.start;
        else if (first.isLoop) first.end = second.end;
        else throw unsupported("a goto into the middle of a loop", first.label.location);
        changed = true;
      }
    }
  }
  return spans.sort((a, b) => a.start - b.start || b.end - a.end);
}

export function lowerLabelled(front: FrontEnd, statements: readonly Statement[]): void {
  const spans = overlapping(spansOf(statements)).flatMap(nest);
  const { b } = front;
  const { labels } = front.current!;
  let at = 0;
  const lowerSpan = ({ label: { name }, isLoop, end }: Span): void => {
    const target = new Target(front, isLoop ? "loop" : "block");
    labels.set(name, isLoop ? target.repeat : target.exit);
    target.build(() => lowerUpTo(end));
    labels.delete(name);
  };
  const lowerUpTo = (end: number): void => {
    while (at < end) {
      const span = spans[0]?.start === at ? spans.shift() : undefined;
      if (span) b.evenIfUnreachable(() => lowerSpan(span));
      else lowerStatement(front, statements[at++]!);
    }
  };
  hoistingVariables(front, () => lowerUpTo(statements.length));
}

export function lowerGoto(front: FrontEnd, label: string): void {
  const jump = front.current!.labels.get(label);
  if (!jump) {
    const hint = "the label must be in this block or in one around it";
    throw unsupported(`a goto that enters a block to find "${label}"`, undefined, hint);
  }
  jump();
}
