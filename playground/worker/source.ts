/** Reads a sketch's source, in any format, into a kernel. */

import { type Format, type Kernel, load } from "heddle";
import { usualEntry } from "../../src/modules/kernels.js";
import { likelyLanguage, needsConsent, type Sketch, textFor } from "../common/sketch.js";
import { asGiven, type Locator, locateError } from "./places.js";
import { runModule } from "./typescript.js";

export interface Source {
  readonly kernel: Kernel;
  readonly entry: string;
  readonly entries: readonly string[];
  /** As the source declares them, before the sketch sets any. */
  readonly specConstants: Kernel["reflection"]["specConstants"];
  readonly locate: Locator;
}

/** `64, 64` or `64 x 64`. The launch refuses what is no whole number. */
export function extentOf(text: string): number[] | undefined {
  const counts = text.split(/[\s,x×]+/).filter(Boolean);
  return counts.length > 0 ? counts.map(Number) : undefined;
}

/** `A=1 B`, where a name alone means 1. */
function assignments(text: string): Record<string, string> {
  const pairs = text.matchAll(/([^\s=]+)(?:=(\S*))?/g);
  return Object.fromEntries(Array.from(pairs, ([, name, value = "1"]) => [name, value]));
}

export function specName({ id, name }: Source["specConstants"][number]): string {
  return name ?? String(id);
}

async function readModule({ source, entry: wanted }: Sketch): Promise<Source> {
  const { kernels, locate } = await runModule(source);
  const entries = [...kernels.keys()];
  const entry = kernels.has(wanted) ? wanted : usualEntry(entries);
  return { kernel: kernels.get(entry)!, entry, entries, specConstants: [], locate };
}

/** An entry point or constant that an edit has removed is ignored: the form no longer shows it. */
function readForeign(sketch: Sketch): Source {
  const read = (entry?: string, spec?: Record<string, string>): Kernel => {
    return load(sketch.source, {
      name: "the source",
      from: sketch.language === "auto" ? undefined : (sketch.language as Format),
      defines: assignments(sketch.defines),
      types: assignments(sketch.types),
      workgroupSize: extentOf(sketch.workgroupSize),
      mergeNames: sketch.mergeNames,
      entry,
      spec,
    });
  };
  let kernel = read();
  const entries = kernel.entryPoints;
  const chosen = entries.includes(sketch.entry) ? sketch.entry : undefined;
  if (chosen !== undefined) kernel = read(chosen);
  const { specConstants } = kernel.reflection;
  const values = specConstants.map(specName).map((name) => [name, textFor(sketch.spec, name)]);
  const given = values.filter(([, text]) => text!.trim() !== "");
  if (given.length > 0) kernel = read(chosen, Object.fromEntries(given));
  return { kernel, entry: chosen ?? kernel.name, entries, specConstants, locate: asGiven };
}

let last: { readonly key: string; readonly source: Source } | undefined;

export async function readSource(sketch: Sketch): Promise<Source> {
  if (needsConsent(sketch)) throw new Error("this code has not been allowed to run");
  const key = JSON.stringify({ ...sketch, args: undefined, threads: undefined });
  if (last?.key === key) return last.source;
  try {
    const isModule = likelyLanguage(sketch) === "typescript";
    last = { key, source: isModule ? await readModule(sketch) : readForeign(sketch) };
    return last.source;
  } catch (error) {
    throw locateError(error, asGiven);
  }
}
