/** Runs the editor's text as a module, and finds its kernels. */

import { type EncodedSourceMap, originalPositionFor, TraceMap } from "@jridgewell/trace-mapping";
import * as heddle from "heddle";
import { EXPORT_HINT, exportedKernels } from "../../src/modules/kernels.js";
import {
  blanked,
  type Exports,
  linkModule,
  ModuleError,
  placeOfThrow,
  stripTypes,
} from "../../src/modules/standalone.js";
import { Failure, type Span } from "../common/messages.js";
import { asGiven, type Locator, locateError } from "./places.js";

interface KernelModule {
  readonly kernels: ReadonlyMap<string, heddle.Kernel>;
  readonly locate: Locator;
}

const textOf = Function.prototype.toString;

/**
 * A kernel knows only its function's text, and counts lines from there. So in this worker, the text
 * of a function from the editor starts with a blank for everything that precedes it.
 */
function keepPlacesIn(code: string): void {
  Function.prototype.toString = function (this: unknown): string {
    const text = textOf.call(this);
    const start = code.indexOf(text);
    return start < 0 ? text : blanked(code.slice(0, start)) + text;
  };
}

function withoutBlanks(text: string): string {
  return text.replace(/\s/g, "");
}

/** Stripping types leaves each line where it was, but shifts its columns. */
function restoreColumns(map: TraceMap, { line, column, length }: Span): Span {
  const original = (at: number): number => {
    const token = originalPositionFor(map, { line, column: at - 1 });
    return token.line === line ? token.column + 1 : at;
  };
  const start = original(column);
  return {
    line,
    column: start,
    length: Math.max(length, original(column + length - 1) - start + 1),
  };
}

/** A place inside one of the library's functions is shown at the kernel's call that led there. */
function locatorFor(code: string, map: TraceMap): Locator {
  const lines = code.split("\n").map(withoutBlanks);
  return (place) => {
    const quoted = withoutBlanks(place.sourceLine ?? "");
    const isOwn = lines[(place.line ?? 0) - 1]?.includes(quoted);
    const span = asGiven(isOwn ? place : (place.calledFrom?.at(-1) ?? {}));
    return span && restoreColumns(map, span);
  };
}

/** A whole program may export nothing, so every kernel that it defines counts. */
function nameKernels(exports: Exports, defined: heddle.Kernel[]): Map<string, heddle.Kernel> {
  const exported = [...exportedKernels(exports)];
  const kernels = new Map<string, heddle.Kernel>();
  for (const [index, kernel] of defined.entries()) {
    const name = exported.find(([, value]) => value === kernel)?.[0] ?? kernel.name;
    kernels.set(kernels.has(name) ? `${name} #${index + 1}` : name, kernel);
  }
  for (const [name, kernel] of exported) if (!kernels.has(name)) kernels.set(name, kernel);
  if (kernels.size > 0) return kernels;
  throw new Failure({
    severity: "error",
    message: "the module defines no kernel",
    hint: EXPORT_HINT,
  });
}

export async function runModule(source: string): Promise<KernelModule> {
  const defined: heddle.Kernel[] = [];
  const kernel: typeof heddle.kernel = (options, body) => {
    const made = heddle.kernel(options, body);
    defined.push(made as heddle.Kernel);
    return made;
  };
  let locate = asGiven;
  try {
    const { code, sourceMap } = stripTypes(source, true);
    locate = locatorFor(code, new TraceMap(sourceMap as EncodedSourceMap));
    const module = linkModule(code, { ...heddle, kernel });
    keepPlacesIn(module.code);
    return { kernels: nameKernels(await module.run(), defined), locate };
  } catch (error) {
    const thrownAt = error instanceof ModuleError ? error : placeOfThrow(error);
    throw locateError(error, locate, thrownAt && locate(thrownAt));
  }
}
