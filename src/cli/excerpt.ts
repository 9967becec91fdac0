const WIDTH = 120;

/** A place in a line of text. Lines and columns count from 1. */
export interface Spot {
  readonly file: string;
  readonly line: number;
  readonly column: number;
  readonly sourceLine: string;
}

/** As a `HeddleError` reads: the place and the reason, then the line with up to `length` carets. */
export function locatedMessage(
  { file, line, column, sourceLine }: Spot,
  reason: string,
  length = 1,
): string {
  const start = column > WIDTH ? column - WIDTH / 2 : 0;
  const shown = sourceLine.slice(start, start + WIDTH).trimEnd();
  const indent = column - 1 - start;
  const carets = Math.max(1, Math.min(length, shown.length - indent));
  const gutter = String(line);
  return [
    `${file}:${line}:${column}: ${reason}`,
    `  ${gutter} | ${shown}`,
    `  ${" ".repeat(gutter.length)} | ${" ".repeat(indent)}${"^".repeat(carets)}`,
  ].join("\n");
}
