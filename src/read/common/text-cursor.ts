import { type Location, type Source, textSource } from "../../ir/location.js";

const LINE_BREAK = /\r\n|\r|\n/y;

/** A place in a text, which knows its line and column. */
export class TextCursor {
  offset = 0;
  private readonly source: Source;
  private line = 1;
  private lineStart = 0;

  constructor(
    readonly text: string,
    name: string,
  ) {
    this.source = textSource(name, text);
  }

  get atEnd(): boolean {
    return this.offset >= this.text.length;
  }

  /** Moves past a match, if there is one here. `pattern` is sticky, and matches no line break. */
  skip(pattern: RegExp): boolean {
    pattern.lastIndex = this.offset;
    if (!pattern.test(this.text)) return false;
    this.offset = pattern.lastIndex;
    return true;
  }

  skipLineBreak(): boolean {
    if (!this.skip(LINE_BREAK)) return false;
    this.line++;
    this.lineStart = this.offset;
    return true;
  }

  /** The text from `start`, on this line, up to here. */
  since(start: number): { text: string; location: Location } {
    const { source, line, offset } = this;
    const location = { source, line, column: start - this.lineStart + 1, length: offset - start };
    return { text: this.text.slice(start, offset), location };
  }
}
