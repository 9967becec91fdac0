import type { Location, Source } from "../../ir/location.js";
import { invalid } from "../common/errors.js";

export interface Token extends Location {
  /** For a string, its contents with escapes resolved. */
  readonly text: string;
  readonly isString: boolean;
}

const LINE_FEED = 10;
const RETURN = 13;
const SPACE = 32;
const QUOTE = 34;
const SEMICOLON = 59;
const EQUALS = 61;
const BACKSLASH = 92;

/** Splits assembly into words and strings. `text` starts on line `firstLine` of the source. */
export function tokenize(source: Source, text: string, firstLine: number): Token[] {
  const tokens: Token[] = [];
  let line = firstLine;
  let lineStart = 0;
  let at = 0;

  function advance(): void {
    const code = text.charCodeAt(at++);
    if (code === LINE_FEED || (code === RETURN && text.charCodeAt(at) !== LINE_FEED)) {
      line++;
      lineStart = at;
    }
  }

  function readString(): Token {
    const location = { source, line, column: at - lineStart + 1 };
    const start = ++at;
    for (; text.charCodeAt(at) !== QUOTE; advance()) {
      if (at >= text.length) throw invalid("this string has no closing quote", location);
      if (text.charCodeAt(at) === BACKSLASH) at++;
    }
    const contents = text.slice(start, at++).replaceAll("\r\n", "\n");
    return { ...location, text: contents.replace(/\\(.)/gs, "$1"), isString: true };
  }

  function readWord(): Token {
    const start = at++;
    if (text.charCodeAt(start) !== EQUALS) {
      while (continuesWord(text.charCodeAt(at))) at++;
    }
    const column = start - lineStart + 1;
    return {
      source,
      line,
      column,
      length: at - start,
      text: text.slice(start, at),
      isString: false,
    };
  }

  while (at < text.length) {
    const code = text.charCodeAt(at);
    if (code <= SPACE) advance();
    else if (code === QUOTE) tokens.push(readString());
    else if (code !== SEMICOLON) tokens.push(readWord());
    else while (at < text.length && text[at] !== "\n" && text[at] !== "\r") at++;
  }
  return tokens;
}

function continuesWord(code: number): boolean {
  return code > SPACE && code !== SEMICOLON && code !== EQUALS;
}
