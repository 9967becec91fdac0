/** Lays statements out as lines. */
import type { Syntax } from "./dialect.js";
import { dropFinal, type If, type Loop, type Statement, type Switch } from "./statements.js";

const INDENT = "  ";

export class Layout {
  readonly lines: string[] = [];

  constructor(private readonly syntax: Syntax) {}

  block(statements: readonly Statement[], outer: string): void {
    const indent = outer + INDENT;
    for (const statement of statements) {
      if (statement.kind === "if") this.if(statement, indent);
      else if (statement.kind === "loop") this.loop(statement, indent);
      else if (statement.kind === "switch") this.switch(statement, indent);
      else if (statement.kind === "simple") this.lines.push(`${indent}${statement.text};`);
      else this.lines.push(`${indent}${statement.kind};`);
    }
  }

  private if(statement: If, indent: string, lead = ""): void {
    const { condition, whenTrue, whenFalse } = statement;
    this.lines.push(`${indent}${lead}if ${this.syntax.condition(condition.text)} {`);
    this.block(whenTrue, indent);
    if (whenFalse.length === 1 && whenFalse[0]!.kind === "if") {
      this.if(whenFalse[0] as If, indent, "} else ");
      return;
    }
    if (whenFalse.length > 0) this.lines.push(`${indent}} else {`);
    this.block(whenFalse, indent);
    this.lines.push(`${indent}}`);
  }

  private loop({ unroll, once, initial, condition, step, body }: Loop, indent: string): void {
    const { syntax } = this;
    if (once && syntax.once) {
      dropFinal("break", body);
      this.lines.push(indent + syntax.once[0]);
      this.block(body, indent);
      this.lines.push(indent + syntax.once[1]);
      return;
    }
    const hint = unroll === undefined ? undefined : syntax.unrollHint(unroll);
    if (hint) this.lines.push(indent + hint);
    let head = condition ? `while ${syntax.condition(condition.text)}` : syntax.forever;
    if (step) head = `for (${initial?.text ?? ""}; ${condition!.text}; ${step.text})`;
    this.braced(head, body, indent);
  }

  private switch({ selector, cases }: Switch, indent: string): void {
    const { syntax } = this;
    this.lines.push(`${indent}switch ${syntax.condition(selector.text)} {`);
    for (const { labels, body } of cases) {
      if (!syntax.casesFallThrough) dropFinal("break", body);
      this.braced(syntax.caseLabels(labels), body, indent + INDENT);
    }
    this.lines.push(`${indent}}`);
  }

  private braced(head: string, body: readonly Statement[], indent: string): void {
    this.lines.push(`${indent}${head} {`);
    this.block(body, indent);
    this.lines.push(`${indent}}`);
  }
}
