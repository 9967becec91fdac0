const WIDTH = 120;

/** A place in a line of text. Lines and columns count from 1. */
export interface Spot {
  readonly file: string;
  readonly line: number;
  readonly column: number;
  readonly sourceLine: string;
}

/** As a `HeddleError` reads: the place and the reason, then the line with so many carets under it. */
export function locatedMessage(
  { file, line, column, sourceLine }: Spot,
  reason: string,
  carets = 1,
): string {
  const start = column > WIDTH ? column - WIDTH / 2 : 0;
  const gutter = String(line);
  return [
    `${file}:${line}:${column}: ${reason}`,
    `  ${gutter} | ${sourceLine.slice(start, start + WIDTH)}`,
    `  ${" ".repeat(gutter.length)} | ${" ".repeat(column - 1 - start)}${"^".repeat(carets)}`,
  ].join("\n");
}
