import { HeddleError } from "../../ir/error.js";
import type { Location } from "../../ir/location.js";
import { f16, f32, f64, type ScalarType } from "../../ir/types.js";
import { invalid, unsupported } from "../common/errors.js";
import { type Lexicon, Scanner, type Token } from "../common/scanner.js";
import { type DataType, dataTypeNamed, type Expression, type Form, type Name } from "./syntax.js";

const LEXICON: Lexicon = {
  // `// attr` looks like a comment, but starts a statement.
  blank: /[^\S\r\n]+|\/\/(?![^\S\r\n]*attr[^\S\r\n]*\[)[^\r\n]*|#\[[^\r\n]*/y,
  patterns: [
    ["number", /(?:\d+(?:\.\d*)?(?:e[-+]?\d+)?|inf|nan)[fh]?(?![\w.])/y],
    // A size variable is printed as `{n|n>=0}`.
    ["name", /[\p{L}_@][\p{L}\w.]*|\{([\w.]+)\|\1>=0\}/uy],
    ["string", /"[^"\r\n]*"/y],
    ["symbol", /[<>=!]=|&&|\|\||\/\/|[\w.]+/y],
  ],
};

const LEVELS = ["||", "&&", "== !=", "< <= > >=", "+ -", "* / %"];
const PRECEDENCE = new Map(
  LEVELS.flatMap((operators, level) => operators.split(" ").map((text) => [text, level] as const)),
);

const MAX_HEIGHT = 512;
const TYPE_LIKE = /^(?:handle|(?:u?int|b?float)\d+(?:x\d+)?)$/;

function checkHeight(height: number, location: Location): void {
  if (height <= MAX_HEIGHT) return;
  const reason = `an expression is nested too deeply: the limit is ${MAX_HEIGHT}`;
  throw new HeddleError("limit", reason, { location });
}

export function node<F extends Form>(
  form: F,
  args: readonly Expression[],
  location: Location,
): Expression & F {
  const height = args.reduce((highest, arg) => Math.max(highest, arg.height), 0) + 1;
  checkHeight(height, location);
  return { ...form, args, location, height } as Expression & F;
}

function numberOf({ text, location }: Token, sign: 1 | -1, declared?: ScalarType): Expression {
  const [, digits, suffix] = /^(inf|nan|[^fh]*)([fh]?)$/.exec(text)!;
  if (/^\d{1,20}$/.test(text)) {
    return node(
      { kind: "number", value: BigInt(sign) * BigInt(text), type: declared },
      [],
      location,
    );
  }
  if (declared && declared.family !== "float") throw invalid("expected a whole number", location);
  const type = declared ?? (suffix === "f" ? f32 : suffix === "h" ? f16 : f64);
  const value = sign * (digits === "inf" ? Number.POSITIVE_INFINITY : Number(digits));
  return node({ kind: "number", value, type }, [], location);
}

export class ExpressionParser extends Scanner {
  private depth = 0;

  constructor(text: string, name: string) {
    super(text, name, LEXICON);
  }

  name(description = "a name"): Name {
    const { text, location } = this.take("name", description);
    return { name: text.startsWith("{") ? text.slice(1, text.indexOf("|")) : text, location };
  }

  dataType(): DataType {
    const { name, location } = this.name("a type");
    const type = dataTypeNamed(name);
    if (!type) throw unsupported(`the type ${name}`, location);
    return type;
  }

  /** On the next line, `if` would start a statement. */
  predicate(): Expression[] {
    return this.continuesLine && this.accept("if") ? [this.operand()] : [];
  }

  expression(leastLevel = 0): Expression {
    let left = this.operand();
    for (;;) {
      const level = PRECEDENCE.get(this.current.text) ?? -1;
      if (level < leastLevel) return left;
      const { text, location } = this.next();
      left = node({ kind: "call", name: text }, [left, this.expression(level + 1)], location);
    }
  }

  private operand(): Expression {
    checkHeight(++this.depth, this.current.location);
    const operand = this.current.kind === "name" ? this.named() : this.unnamed();
    this.depth--;
    return operand;
  }

  private unnamed(): Expression {
    const { kind, text, location } = this.current;
    if (kind === "number") return numberOf(this.next(), 1);
    if (this.accept("(")) return this.parenthesized();
    if (this.accept("!")) return node({ kind: "call", name: "!" }, [this.operand()], location);
    if (this.accept("-")) return numberOf(this.take("number", "a number"), -1);
    this.take("string", "an expression");
    return node({ kind: "string", text: text.slice(1, -1) }, [], location);
  }

  private parenthesized(): Expression {
    if (this.accept("let")) {
      const { name, location } = this.name();
      this.expect("=");
      const value = this.expression();
      this.expect("in");
      const body = this.expression();
      this.expect(")");
      return node({ kind: "let", name }, [value, body], location);
    }
    const inner = this.expression();
    this.expect(")");
    const type = inner.kind === "variable" ? dataTypeNamed(inner.name) : undefined;
    if (type?.lanes !== 1) return inner;
    const sign = this.accept("-") ? -1 : 1;
    return numberOf(this.take("number", "a number"), sign, type.scalar);
  }

  private named(): Expression {
    const { name, location } = this.name();
    if (this.accept("[")) {
      const index = this.expression();
      if (this.at(",")) {
        const hint = "print the function after TVM has flattened its buffers";
        throw unsupported("a buffer of several dimensions", location, hint);
      }
      this.expect("]");
      return node({ kind: "load", name }, [index, ...this.predicate()], location);
    }
    if (!this.continuesLine || !this.at("(")) return node({ kind: "variable", name }, [], location);
    const args = this.list("(", ")", () => this.expression());
    const type = dataTypeNamed(name);
    if (type && args.length !== 1) throw invalid("a cast takes one value", location);
    if (type) return node({ kind: "cast", type }, args, location);
    if (TYPE_LIKE.test(name)) throw unsupported(`the type ${name}`, location);
    return node({ kind: "call", name: name.replace(/^tir\./, "") }, args, location);
  }
}
