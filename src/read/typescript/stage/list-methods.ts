/**
 * The methods of compile-time arrays. Most are JavaScript's own, applied to a proxy that reads and
 * writes the array's cells, so they mean exactly what they mean there.
 */
import { call } from "./calls.js";
import { truthOf } from "./coerce.js";
import { itemAt, itemsOf, lengthOf, present, setItem, setLength } from "./containers.js";
import { expected, mistake, natively, suggest } from "./mistakes.js";
import { binary, concatenate } from "./operators.js";
import type { Stage } from "./stage.js";
import { ABSENT, Callable, isPrimitive, List, type Staged } from "./values.js";

type Method = (stage: Stage, list: List, args: readonly Staged[]) => Staged;

function viewOf(stage: Stage, list: List): unknown[] {
  const item = (key: string | symbol): Staged => {
    stage.spend(1);
    return typeof key === "string" ? itemAt(stage, list, Number(key)) : ABSENT;
  };
  return new Proxy([], {
    get: (_, key) => (key === "length" ? lengthOf(stage, list) : present(item(key))),
    has: (_, key) => item(key) !== ABSENT,
    set: (_, key, value) => {
      if (key === "length") setLength(stage, list, value);
      else setItem(stage, list, Number(key), value);
      return true;
    },
    deleteProperty: (_, key) => {
      setItem(stage, list, Number(key), ABSENT);
      return true;
    },
  });
}

/** What a method does with each argument: keeps it, reads it, calls it, or calls it and reads that. */
type Role = "item" | "known" | "callback" | "test" | "order";

function known(value: Staged): Staged {
  if (isPrimitive(value)) return value;
  throw expected("a compile-time value, which decides the form of the array", value);
}

/** The last role is that of all further arguments too. */
function native(name: string, ...roles: Role[]): [string, Method] {
  const method: Method = (stage, list, args) => {
    const view = viewOf(stage, list);
    const toStaged = (value: unknown): Staged => {
      if (value === view) return list;
      if (!Array.isArray(value)) return value as Staged;
      return new List(Array.from(value, (item, index) => (index in value ? item : ABSENT)));
    };
    const adapt = (arg: Staged, role: Role): unknown => {
      if (role === "item" || arg === undefined) return arg;
      if (role === "known") return known(arg);
      return (...given: unknown[]): Staged => {
        const result = call(stage, arg, given.map(toStaged));
        if (role === "callback") return result;
        return known(role === "test" ? truthOf(stage.b, result) : result);
      };
    };
    const adapted = args.map((arg, index) => adapt(arg, roles[index] ?? roles.at(-1) ?? "item"));
    if ((roles[0] === "callback" || roles[0] === "test") && args[0] === undefined) {
      throw expected(`a function for ${name}`, undefined);
    }
    if (roles[0] === "order" && args[0] === undefined) itemsOf(stage, list).forEach(known);
    return toStaged(natively(() => Reflect.get(Array.prototype, name).apply(view, adapted)));
  };
  return [name, method];
}

function flat(stage: Stage, items: readonly Staged[], depth: number): Staged[] {
  return items.flatMap((item) => {
    return item instanceof List && depth > 0
      ? flat(stage, itemsOf(stage, item), depth - 1)
      : [item];
  });
}

/** `some`, `every` and `includes` may test run-time values, and stop as soon as they know. */
function search(
  stage: Stage,
  list: List,
  stopAt: boolean,
  test: (item: Staged, index: number) => Staged,
): Staged {
  let verdict: Staged = !stopAt;
  for (const [index, item] of itemsOf(stage, list).entries()) {
    const stop = (): Staged => stopAt;
    const next = (): Staged => truthOf(stage.b, test(item, index));
    verdict = stage.flow.branch(
      truthOf(stage.b, verdict),
      stopAt ? stop : next,
      stopAt ? next : stop,
    );
  }
  return verdict;
}

function quantifier(stopAt: boolean): Method {
  return (stage, list, [test]) => {
    return search(stage, list, stopAt, (item, index) => call(stage, test, [item, index, list]));
  };
}

function searchKnown(name: string): [string, Method] {
  const [, method] = native(name, "known");
  return [
    name,
    (stage, list, args) => method(stage, new List(itemsOf(stage, list).map(known)), args),
  ];
}

function mapItems(map: (item: Staged, index: number) => Staged): Method {
  return (stage, list) => new List(itemsOf(stage, list).map(map));
}

const [, map] = native("map", "callback", "item");

const METHODS = new Map<string, Method>([
  ...["push", "pop", "shift", "unshift", "reverse", "toReversed"].map((name) => native(name)),
  ...["at", "slice", "copyWithin"].map((name) => native(name, "known")),
  ...["splice", "toSpliced"].map((name) => native(name, "known", "known", "item")),
  ...["map", "forEach", "reduce", "reduceRight"].map((name) => native(name, "callback", "item")),
  ...["filter", "find", "findIndex", "findLast", "findLastIndex"].map((name) =>
    native(name, "test"),
  ),
  ...["sort", "toSorted"].map((name) => native(name, "order")),
  ...["indexOf", "lastIndexOf"].map(searchKnown),
  native("fill", "item", "known"),
  native("with", "known", "item"),
  ["some", quantifier(true)],
  ["every", quantifier(false)],
  [
    "includes",
    (stage, list, [wanted, from]) => {
      const rest = new List(itemsOf(stage, list).slice(Number(known(from))));
      return search(stage, rest, true, (item) => {
        return (Number.isNaN(item) && Number.isNaN(wanted)) || binary(stage, "===", item, wanted);
      });
    },
  ],
  ["concat", (stage, list, others) => new List(flat(stage, [list, ...others], 1))],
  ["flat", (stage, list, [depth = 1]) => new List(flat(stage, [list], Number(known(depth)) + 1))],
  ["flatMap", (stage, list, args) => new List(flat(stage, [map(stage, list, args)], 2))],
  ["keys", mapItems((_, index) => index)],
  ["values", mapItems((item) => item)],
  ["entries", mapItems((item, index) => new List([index, item]))],
  [
    "join",
    (stage, list, [separator = ","]) => {
      const pieces = itemsOf(stage, list).flatMap((item) => [separator, item ?? ""]);
      return concatenate(pieces.slice(1));
    },
  ],
]);

export function listMethod(name: string): Staged {
  const method = METHODS.get(name);
  if (!method) throw mistake(`an array has no "${name}"`, suggest(name, [...METHODS.keys()]));
  return new Callable(name, (stage, args, self) => {
    if (self instanceof List) return method(stage, self, args);
    throw expected(`an array to call ${name} on`, self);
  });
}
