/** A cursor over the tokens of a compiler's printed dump. */
import { HeddleError } from "../../ir/error.js";
import { type Location, type Source, textSource } from "../../ir/location.js";

export type TokenKind = "name" | "number" | "string" | "symbol" | "end";

export interface Token {
  readonly kind: TokenKind;
  readonly text: string;
  readonly location: Location;
}

export interface Lexicon {
  /** What lies between tokens, short of a line break. All the patterns are sticky. */
  readonly blank: RegExp;
  /** Tried in order. Any other character is a symbol. */
  readonly patterns: readonly (readonly [TokenKind, RegExp])[];
}

const LINE_BREAK = /\r\n|\r|\n/y;
const MAX_TOKENS = 2_000_000;

export class Scanner {
  current: Token;
  private previousLine = 0;
  private readonly source: Source;
  private offset = 0;
  private line = 1;
  private lineStart = 0;
  private count = 0;

  constructor(
    private readonly text: string,
    name: string,
    private readonly lexicon: Lexicon,
  ) {
    this.source = textSource(name, text);
    this.current = this.scan();
  }

  get atEnd(): boolean {
    return this.current.kind === "end";
  }

  /** Whether no line break comes before the current token. */
  get continuesLine(): boolean {
    return this.current.location.line === this.previousLine;
  }

  next(): Token {
    const token = this.current;
    this.previousLine = token.location.line;
    this.current = this.scan();
    return token;
  }

  at(text: string): boolean {
    return this.current.text === text;
  }

  accept(text: string): boolean {
    if (!this.at(text)) return false;
    this.next();
    return true;
  }

  expect(...texts: string[]): void {
    for (const text of texts) if (!this.accept(text)) this.expected(`"${text}"`);
  }

  take(kind: TokenKind, description: string): Token {
    return this.current.kind === kind ? this.next() : this.expected(description);
  }

  /** Items with commas between them, in brackets. */
  list<T>(open: string, close: string, item: () => T): T[] {
    this.expect(open);
    const items = this.at(close) ? [] : [item()];
    while (this.accept(",")) items.push(item());
    this.expect(close);
    return items;
  }

  /** The tokens between two brackets, whatever they are. */
  bracketed(open: string, close: string): Token[] {
    this.expect(open);
    const tokens: Token[] = [];
    for (let depth = 0; depth > 0 || !this.at(close); tokens.push(this.next())) {
      if (this.atEnd) this.expected(`"${close}"`);
      if (this.at(open)) depth++;
      if (this.at(close)) depth--;
    }
    this.next();
    return tokens;
  }

  expected(what: string): never {
    const { text, location } = this.current;
    const found = this.atEnd ? "the end of the file" : `"${text.slice(0, 40)}"`;
    throw new HeddleError("invalid", `expected ${what}, not ${found}`, { location });
  }

  private skip(pattern: RegExp): boolean {
    pattern.lastIndex = this.offset;
    if (!pattern.test(this.text)) return false;
    this.offset = pattern.lastIndex;
    return true;
  }

  private scan(): Token {
    for (;;) {
      if (this.skip(this.lexicon.blank)) continue;
      if (!this.skip(LINE_BREAK)) break;
      this.line++;
      this.lineStart = this.offset;
    }
    const { source, line, offset: start } = this;
    const column = start - this.lineStart + 1;
    if (start >= this.text.length)
      return { kind: "end", text: "", location: { source, line, column } };
    const kind = this.lexicon.patterns.find(([, pattern]) => this.skip(pattern))?.[0];
    if (kind === undefined) this.offset++;
    const location = { source, line, column, length: this.offset - start };
    if (++this.count > MAX_TOKENS) {
      const reason = `the source is too large: the limit in tokens is ${MAX_TOKENS}`;
      throw new HeddleError("limit", reason, { location });
    }
    return { kind: kind ?? "symbol", text: this.text.slice(start, this.offset), location };
  }
}
