/** Splits WGSL into tokens, and tells the brackets of template lists from comparisons. */
import { type Location, textSource } from "../../ir/location.js";
import { checkSourceLimit, invalid } from "../common/errors.js";

export interface Token {
  readonly kind: "word" | "number" | "symbol" | "end";
  text: string;
  readonly location: Location;
}

/** The texts that `<` and `>` take where they enclose a template list. No source can spell them. */
export const TEMPLATE_OPEN = "template <";
export const TEMPLATE_CLOSE = "template >";

const BLANK = /(?:[ \t\v\f\u0085\u200e\u200f\u2028\u2029]+|\/\/[^\n\v\f\r\u0085\u2028\u2029]*)/y;
const LINE_BREAK = /\r\n|\r|\n/y;
const COMMENT_MARK = /\/\*|\*\/|\r\n|\r|\n/g;
const PATTERNS: readonly (readonly [Token["kind"], RegExp])[] = [
  ["word", /[_\p{XID_Start}]\p{XID_Continue}*/uy],
  ["number", /0x(?:[\da-f]+\.?[\da-f]*|\.[\da-f]+)(?:p[-+]?\d+)?\w*/iy],
  ["number", /(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?\w*/iy],
  ["symbol", /<<=?|>>=?|&&|\|\||\+\+|--|->|[-+*/%&|^<>=!]=?|[~@()[\]{}.,:;]/y],
];
const ENDS_EXPRESSION = /^(?:[;{:]|(?:[-+*/%&|^]|<<|>>)?=)$/;

export function tokenize(text: string, name: string): Token[] {
  return new Lexer(text, name).run();
}

class Lexer {
  private readonly tokens: Token[] = [];
  private readonly source: Location["source"];
  private offset = 0;
  private line = 1;
  private lineStart = 0;
  /** Each `<` that may yet turn out to open a template list, with the brackets around it. */
  private pending: { readonly token: Token; readonly depth: number }[] = [];
  private depth = 0;

  constructor(
    private readonly text: string,
    name: string,
  ) {
    this.source = textSource(name, text);
  }

  run(): Token[] {
    for (this.skipBlanks(); this.offset < this.text.length; this.skipBlanks()) {
      const token = this.scan();
      checkSourceLimit("tokens", this.tokens.length, token.location);
      this.splitDecrement(token);
      if (token.kind === "symbol") this.trackTemplates(token);
      this.tokens.push(token);
    }
    this.tokens.push({ kind: "end", text: "", location: this.locate(this.offset) });
    return this.tokens;
  }

  private locate(start: number): Location {
    const { source, line } = this;
    return { source, line, column: start - this.lineStart + 1, length: this.offset - start };
  }

  private skip(pattern: RegExp): boolean {
    pattern.lastIndex = this.offset;
    if (!pattern.test(this.text)) return false;
    this.offset = pattern.lastIndex;
    return true;
  }

  private startLine(): void {
    this.line++;
    this.lineStart = this.offset;
  }

  private skipBlanks(): void {
    for (;;) {
      if (this.skip(LINE_BREAK)) this.startLine();
      else if (this.text.startsWith("/*", this.offset)) this.skipComment();
      else if (!this.skip(BLANK)) return;
    }
  }

  private skipComment(): void {
    const start = this.locate(this.offset);
    let depth = 0;
    do {
      COMMENT_MARK.lastIndex = this.offset;
      const mark = COMMENT_MARK.exec(this.text)?.[0];
      if (!mark) throw invalid("this comment is never closed", start);
      this.offset = COMMENT_MARK.lastIndex;
      if (mark === "/*") depth++;
      else if (mark === "*/") depth--;
      else this.startLine();
    } while (depth > 0);
  }

  private scan(): Token {
    const start = this.offset;
    if (this.text[start] === ">" && this.pending.at(-1)?.depth === this.depth) {
      this.pending.pop()!.token.text = TEMPLATE_OPEN;
      this.offset++;
      return { kind: "symbol", text: TEMPLATE_CLOSE, location: this.locate(start) };
    }
    const kind = PATTERNS.find(([, pattern]) => this.skip(pattern))?.[0];
    if (kind)
      return { kind, text: this.text.slice(start, this.offset), location: this.locate(start) };
    const character = String.fromCodePoint(this.text.codePointAt(start)!);
    const hint = character === "#" ? "WGSL has no preprocessor" : undefined;
    throw invalid(`WGSL has no use for ${JSON.stringify(character)}`, this.locate(start), hint);
  }

  /** `--` is one token only at the end of a statement: `a--b` subtracts `-b`. */
  private splitDecrement(next: Token): void {
    const last = this.tokens.at(-1);
    if (last?.text !== "--" || next.text === ";" || next.text === ")") return;
    last.text = "-";
    this.tokens.push({ ...last });
  }

  private trackTemplates(token: Token): void {
    const { text } = token;
    if (text === "<") {
      if (this.tokens.at(-1)?.kind === "word") this.pending.push({ token, depth: this.depth });
    } else if (text === "(" || text === "[") {
      this.depth++;
    } else if (text === ")" || text === "]" || text === "&&" || text === "||") {
      while ((this.pending.at(-1)?.depth ?? -1) >= this.depth) this.pending.pop();
      if (text.length === 1) this.depth = Math.max(0, this.depth - 1);
    } else if (ENDS_EXPRESSION.test(text)) {
      this.pending = [];
      this.depth = 0;
    }
  }
}
