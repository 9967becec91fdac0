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

/** The error's message, with its place in a loaded file if exactly one line there can be it. */
export function messageInFile({ message, reason, line = 0, column = 0 }: HeddleError): string {
  const [, quoted, marks, rest] = /^.*\n +\d+ \| (.*)\n +\| (.*)([\s\S]*)$/.exec(message) ?? [];
  if (quoted === undefined) return message;
  const candidates = loaded.flatMap((file) => {
    return file.compiled.flatMap((text, index) => {
      const startsFunction = /=>|function|\(/.test(file.compiled[index + 1 - line] ?? "");
      return startsFunction && text.includes(quoted) ? [{ file, index }] : [];
    });
  });
  if (candidates.length !== 1) return message;
  const [{ file, index }] = candidates as [(typeof candidates)[number]];
  const original = file.original[index] ?? "";
  const found = original.indexOf(quoted.trim());
  const shift = (found >= 0 ? found : indentOf(original)) - indentOf(quoted);
  const gutter = String(index + 1);
  return [
    `${file.name}:${gutter}:${column + shift}: ${reason}`,
    `  ${gutter} | ${quoted}`,
    `  ${" ".repeat(gutter.length)} | ${marks}${rest}`,
  ].join("\n");
}
