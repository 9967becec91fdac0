/** A file or snippet that a kernel came from. */
export interface Source {
  readonly name: string;
  /** The text of a line, counted from 1. A binary source answers with its disassembly. */
  lineText(line: number): string | undefined;
}

export interface Location {
  readonly source: Source;
  readonly line: number;
  readonly column: number;
  /** How many characters to underline. */
  readonly length?: number | undefined;
  /** The call through which this code was inlined. */
  readonly inlinedAt?: Location | undefined;
}

/** A place in a kernel's source, as plain JSON. Lines and columns count from 1. */
export interface Place {
  readonly file: string;
  readonly line: number;
  readonly column: number;
  /** How many characters to underline. */
  readonly length: number;
  readonly sourceLine: string;
  /** The calls that led there, innermost first. */
  readonly calledFrom: readonly Place[];
}

export function placeOf(location: Location): Place {
  const calledFrom: Place[] = [];
  for (let call = location.inlinedAt; call; call = call.inlinedAt) {
    calledFrom.push(placeOf({ ...call, inlinedAt: undefined }));
  }
  const { source, line, column, length = 1 } = location;
  const sourceLine = source.lineText(line) ?? "";
  return { file: source.name, line, column, length, sourceLine, calledFrom };
}

export const LINE_BREAK = /\r\n|\r|\n/;

export function textSource(name: string, text: string): Source {
  let lines: string[] | undefined;
  return {
    name,
    lineText(line: number): string | undefined {
      lines ??= text.split(LINE_BREAK);
      return lines[line - 1];
    },
  };
}

export function describeLocation({ source, line, column }: Location): string {
  return `${source.name}:${line}:${column}`;
}

const EXCERPT_WIDTH = 120;

/** The source line with a caret under the location, or nothing where the text is not known. */
export function excerpt(location: Location): string[] {
  const text = location.source.lineText(location.line);
  if (text === undefined || text.trim() === "") return [];
  const start = location.column > EXCERPT_WIDTH ? location.column - EXCERPT_WIDTH / 2 : 0;
  const shown = printable(text.slice(start, start + EXCERPT_WIDTH));
  const indent = Math.max(0, location.column - 1 - start);
  const underlined = Math.max(1, Math.min(location.length ?? 1, shown.length - indent));
  const gutter = String(location.line);
  return [
    `  ${gutter} | ${shown.trimEnd()}`,
    `  ${" ".repeat(gutter.length)} | ${" ".repeat(indent)}${"^".repeat(underlined)}`,
  ];
}

/** Control characters in a user's text would otherwise act on the terminal that shows it. */
export function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n]/gu, " ");
}
