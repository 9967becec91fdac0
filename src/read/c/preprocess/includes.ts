/** Finds the file that an `#include` names. */

/**
 * The files that `#include` may name: a record by path, or a function of the path as written and
 * the name of the including file. A file that is found in another folder should come with its name.
 */
export type Includes =
  | Readonly<Record<string, string>>
  | ((path: string, from: string) => string | IncludedFile | undefined);

export interface IncludedFile {
  readonly name: string;
  readonly text: string;
}

export function findInclude(
  includes: Includes,
  path: string,
  from: string,
): IncludedFile | undefined {
  const beside = pathBeside(from, path);
  if (typeof includes === "function") {
    const found = includes(path, from);
    return typeof found === "string" ? { name: beside, text: found } : found;
  }
  const name = [beside, path].find((candidate) => Object.hasOwn(includes, candidate));
  return name === undefined ? undefined : { name, text: includes[name]! };
}

function pathBeside(file: string, path: string): string {
  if (/^([\\/]|[A-Za-z]:)/.test(path)) return path;
  const parts = file.split(/[\\/]/).slice(0, -1);
  for (const part of path.split(/[\\/]/)) {
    const canRise = !["", ".", "..", undefined].includes(parts.at(-1));
    if (part === ".." && canRise) parts.pop();
    else if (part !== ".") parts.push(part);
  }
  return parts.join("/");
}
