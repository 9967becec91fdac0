import { Callable, Namespace } from "../../src/read/typescript/stage/values.js";

export function pathsIn(path: string, value: unknown): string[] {
  const namespace = value instanceof Callable ? value.statics : value;
  const members = namespace instanceof Namespace ? Object.entries(namespace.members) : [];
  return [path, ...members.flatMap(([name, member]) => pathsIn(`${path}.${name}`, member))];
}
