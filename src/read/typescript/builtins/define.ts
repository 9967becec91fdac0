/** The pieces that built-ins are made of. */
import { propertiesOf } from "../stage/containers.js";
import { expected, mistake, suggest } from "../stage/mistakes.js";
import type { Stage } from "../stage/stage.js";
import { Callable, type Implementation, type Staged } from "../stage/values.js";

export type Table = Record<string, Callable>;

/** Extra arguments are ignored, as in JavaScript, so that `items.map(t.abs)` works. */
export function builtin(name: string, required: number, implementation: Implementation): Callable {
  return new Callable(name, (stage, args) => {
    if (args.length >= required) return implementation(stage, args);
    throw mistake(
      `${name} takes ${required} argument${required === 1 ? "" : "s"}, not ${args.length}`,
    );
  });
}

export function tabulate<Name extends string>(
  names: readonly Name[],
  define: (name: Name) => Callable,
): Table {
  return Object.fromEntries(names.map((name) => [name, define(name)]));
}

export function oneOf<T extends Staged>(value: Staged, allowed: readonly T[], what: string): T {
  if (allowed.includes(value as T)) return value as T;
  const hint = `write one of ${allowed.map((option) => JSON.stringify(option)).join(", ")}`;
  throw expected(what, value, hint);
}

type Allowed = Readonly<Record<string, readonly Staged[]>>;

/** Reads a compile-time options object, given the values that each of its keys may take. */
export function readOptions<Keys extends Allowed>(
  stage: Stage,
  options: Staged,
  allowed: Keys,
): { [Key in keyof Keys]?: Keys[Key][number] } {
  const given = options === undefined ? [] : propertiesOf(stage, options);
  for (const [key, value] of given) {
    if (!Object.hasOwn(allowed, key)) {
      throw mistake(`there is no option "${key}" here`, suggest(key, Object.keys(allowed)));
    }
    if (value !== undefined) oneOf(value, allowed[key]!, `a compile-time value for ${key}`);
  }
  return Object.fromEntries(given.filter(([, value]) => value !== undefined)) as never;
}
