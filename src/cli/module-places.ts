/**
 * A kernel function knows only its own text, so its errors and findings count lines from its first.
 * For a module that the command loaded itself, this finds those lines in the file.
 */

import type { Finding, HeddleError } from "../index.js";
import { locatedMessage, type Spot } from "./excerpt.js";
import { printable } from "./usage.js";

type Place = NonNullable<Finding["calledFrom"]>[number];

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

/** From the strictest to the loosest: what the line that starts a function looks like. */
const FUNCTION_STARTS = [/(=>|function.*)\s*[{(]\s*$/, /=>|function|\(/];

/** The place in a loaded file of a function's line that reads `quoted`, if only one can be it. */
function spotInFile(quoted: string, line: number, column: number): Spot | undefined {
  // A message has spaces in place of tabs.
  const wanted = printable(quoted);
  const matches = loaded.flatMap((file) => {
    return file.compiled.flatMap((text, index) =>
      printable(text).includes(wanted) ? [{ file, index }] : [],
    );
  });
  const [found] = FUNCTION_STARTS.flatMap((start) => {
    const fits = matches.filter(({ file, index }) =>
      start.test(file.compiled[index + 1 - line] ?? ""),
    );
    return fits.length === 1 ? fits : [];
  });
  if (!found) return undefined;
  const sourceLine = found.file.original[found.index] ?? "";
  const at = matchingIndex(quoted, column - 1, sourceLine);
  return { file: found.file.name, line: found.index + 1, column: at + 1, sourceLine };
}

/** Stripping types shifts columns. This finds where the most text on both sides is as it was. */
function matchingIndex(quoted: string, index: number, original: string): number {
  let [best, most] = [0, -1];
  for (let at = 0; at < original.length; at++) {
    let [after, before] = [0, 0];
    while (index + after < quoted.length && original[at + after] === quoted[index + after]) after++;
    if (after === 0) continue;
    while (before < index && original[at - 1 - before] === quoted[index - 1 - before]) before++;
    if (before + after > most) [best, most] = [at, before + after];
  }
  return best;
}

/** The error's message, with its place in a loaded file if that can be found. */
export function messageInFile({ message, reason, line = 0 }: HeddleError): string {
  const [, quoted, indent, carets, rest] =
    /^.*\n +\d+ \| (.*)\n +\| ( *)(\^+)([\s\S]*)$/.exec(message) ?? [];
  // Of a long line the message has only a part, so the carets give the column.
  const spot = quoted && spotInFile(quoted, line, indent!.length + 1);
  return spot ? locatedMessage(spot, reason, carets!.length) + rest : message;
}

export function findingInFile(finding: Finding): Finding {
  const { other } = finding;
  const moved = finding.file === undefined ? finding : placeInFile(finding as Finding & Place);
  return other ? { ...moved, other: placeInFile(other) } : moved;
}

function placeInFile<Found extends Place>(place: Found): Found {
  const { sourceLine, line, column, calledFrom } = place;
  return {
    ...place,
    ...spotInFile(sourceLine, line, column),
    calledFrom: calledFrom.map(placeInFile),
  };
}
