/** Reads a sketch's source, in any format, into a kernel. */

import type { Kernel } from "heddle";
import { usualEntry } from "../../src/modules/kernels.js";
import type { Field } from "../common/messages.js";
import { likelyLanguage, needsConsent, type Sketch } from "../common/sketch.js";
import { readForeign } from "./foreign.js";
import { asGiven, type Locator, locateError } from "./places.js";
import { runModule } from "./typescript.js";

export interface Source {
  readonly kernel: Kernel;
  readonly entry: string;
  readonly entries: readonly string[];
  readonly spec: readonly Field[];
  readonly locate: Locator;
}

async function readModule({ source, entry: wanted }: Sketch): Promise<Source> {
  const { kernels, locate } = await runModule(source);
  const entries = [...kernels.keys()];
  const entry = kernels.has(wanted) ? wanted : usualEntry(entries);
  return { kernel: kernels.get(entry)!, entry, entries, spec: [], locate };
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
