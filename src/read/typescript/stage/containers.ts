/** Reading and writing compile-time arrays and objects. */
import { complain, expected, mistake, usable } from "./mistakes.js";
import type { Stage } from "./stage.js";
import { ABSENT, Cell, type Container, Dictionary, List, type Staged } from "./values.js";

export function present(value: Staged): Staged {
  return value === ABSENT ? undefined : usable(value);
}

function checkMutable({ frozen }: Container): void {
  if (frozen) throw complain(frozen);
}

export function lengthOf({ flow }: Stage, list: List): number {
  const length = flow.read(list.length);
  if (typeof length === "number") return length;
  throw mistake(
    "this array's length depends on run-time control flow",
    "fill it before the run-time `if` or loop, or keep it in memory with t.localArray",
  );
}

/** A hole, or an index past the end, gives `ABSENT`. */
export function itemAt(stage: Stage, list: List, index: number): Staged {
  const cell = index < lengthOf(stage, list) ? list.cells[index] : undefined;
  return cell ? stage.flow.read(cell) : ABSENT;
}

export function itemsOf(stage: Stage, list: List): Staged[] {
  const length = lengthOf(stage, list);
  stage.spend(length);
  return list.cells.slice(0, length).map((cell) => present(stage.flow.read(cell)));
}

export function setLength(stage: Stage, list: List, length: number): void {
  checkMutable(list);
  const old = lengthOf(stage, list);
  stage.spend(Math.abs(length - old));
  while (list.cells.length < length) list.cells.push(new Cell(ABSENT, list.born));
  for (let index = length; index < old; index++) stage.flow.write(list.cells[index]!, ABSENT);
  if (length !== old) stage.flow.write(list.length, length);
}

export function setItem(stage: Stage, list: List, index: number, value: Staged): void {
  checkMutable(list);
  if (index >= lengthOf(stage, list)) setLength(stage, list, index + 1);
  stage.flow.write(list.cells[index]!, value);
}

/** A missing property gets a cell too, so that a loop notices if a later statement adds it. */
function cellFor(dictionary: Dictionary, key: string): Cell {
  dictionary.cells[key] ??= new Cell(ABSENT, dictionary.born);
  return dictionary.cells[key];
}

export function propertyOf({ flow }: Stage, dictionary: Dictionary, key: string): Staged {
  const missing = dictionary.frozen && !(key in dictionary.cells);
  return missing ? ABSENT : flow.read(cellFor(dictionary, key));
}

export function setProperty(
  stage: Stage,
  dictionary: Dictionary,
  key: string,
  value: Staged,
): void {
  checkMutable(dictionary);
  const cell = cellFor(dictionary, key);
  if (cell.value === ABSENT) {
    // A new property comes last, however early it was looked for.
    delete dictionary.cells[key];
    dictionary.cells[key] = cell;
  }
  stage.flow.write(cell, value);
}

export function propertiesOf(stage: Stage, container: Staged): [string, Staged][] {
  if (container instanceof List) {
    return itemsOf(stage, container).map((item, index) => [String(index), item]);
  }
  if (!(container instanceof Dictionary)) throw expected("an object", container);
  const cells = Object.entries(container.cells);
  stage.spend(cells.length);
  const entries = cells.map(([key, cell]): [string, Staged] => [key, stage.flow.read(cell)]);
  return entries.filter(([, value]) => usable(value) !== ABSENT);
}

/** Applies `leaf` to the matching leaves of arrays and objects that have the first one's form. */
export function mapLeaves(
  stage: Stage,
  values: readonly Staged[],
  leaf: (values: readonly Staged[]) => Staged,
): Staged {
  const [first] = values;
  if (!(first instanceof List || first instanceof Dictionary)) return leaf(values);
  const all = values.map((value) => new Map(propertiesOf(stage, value)));
  const keys = [...all[0]!.keys()];
  if (all.some((other) => other.size !== keys.length || !keys.every((key) => other.has(key)))) {
    throw mistake("these have different elements or properties");
  }
  const entries = keys.map((key): [string, Staged] => {
    const parts = all.map((properties) => properties.get(key));
    return [key, mapLeaves(stage, parts, leaf)];
  });
  return first instanceof List
    ? new List(entries.map(([, part]) => part))
    : new Dictionary(entries);
}
