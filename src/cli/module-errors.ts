/**
 * A kernel function knows only its own text, so its errors count lines from its first. For a module
 * that the command loaded itself, this finds those lines in the file.
 */
import type { HeddleError } from "../index.js";

interface LoadedFile {
  readonly name: string;
  readonly original: readonly string[];
  /** Without its types, but on the same lines. */
  readonly compiled: readonly string[];
}

const loaded: LoadedFile[] = [];

export function rememberFile(name: string, original: string, compiled: string): void {
  const lines = (text: string): string[] => text.split(/\r\n|\r|\n/);
  loaded.push({ name, original: lines(original), compiled: lines(compiled) });
}

function indentOf(line: string): number {
  return line.length - line.trimStart().length;
}

interface Spot {
  readonly file: string;
  readonly line: number;
  readonly column: number;
}

/** From the strictest to the loosest: what the line that starts a function looks like. */
const FUNCTION_STARTS = [/(=>|function.*)\s*[{(]\s*$/, /=>|function|\(/];

/** The place in a loaded file of a function's line that reads `quoted`, if only one can be it. */
export function spotInFile(quoted: string, line: number, column: number): Spot | undefined {
  const matches = loaded.flatMap((file) => {
    return file.compiled.flatMap((text, index) => (text.includes(quoted) ? [{ file, index }] : []));
  });
  const [found] = FUNCTION_STARTS.flatMap((start) => {
    const fits = matches.filter(({ file, index }) =>
      start.test(file.compiled[index + 1 - line] ?? ""),
    );
    return fits.length === 1 ? fits : [];
  });
  if (!found) return undefined;
  const original = found.file.original[found.index] ?? "";
  const at = original.indexOf(quoted.trim());
  const shift = (at >= 0 ? at : indentOf(original)) - indentOf(quoted);
  return { file: found.file.name, line: found.index + 1, column: column + shift };
}

/** The error's message, with its place in a loaded file if that can be found. */
export function messageInFile({ message, reason, line = 0, column = 0 }: HeddleError): string {
  const [, quoted, marks, rest] = /^.*\n +\d+ \| (.*)\n +\| (.*)([\s\S]*)$/.exec(message) ?? [];
  const spot = quoted === undefined ? undefined : spotInFile(quoted, line, column);
  if (!spot) return message;
  const gutter = String(spot.line);
  return [
    `${spot.file}:${gutter}:${spot.column}: ${reason}`,
    `  ${gutter} | ${quoted}`,
    `  ${" ".repeat(gutter.length)} | ${marks}${rest}`,
  ].join("\n");
}
