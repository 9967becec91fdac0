import * as heddle from "../index.js";
import { EXPORT_HINT, exportedKernels, isKernel, usualEntry } from "../modules/kernels.js";
import {
  type Exports,
  linkModule,
  ModuleError,
  placeOfThrow,
  type StandaloneModule,
  stripTypes,
} from "../modules/standalone.js";
import { rememberFile } from "./module-places.js";
import type { Source } from "./source.js";
import { UsageError } from "./usage.js";

/** What only a full loader provides. A false alarm merely costs time. */
const NEEDS_LOADER = /\bimport\s*[(.]|\b(require|module|exports|namespace|__dirname|__filename)\b/;

/** Most kernel modules stand alone, and this takes a fraction of the loader's time. */
function linkIfStandalone(source: string): StandaloneModule | undefined {
  if (NEEDS_LOADER.test(source)) return undefined;
  try {
    return linkModule(stripTypes(source).code, heddle);
  } catch (error) {
    if (error instanceof ModuleError) return undefined;
    throw error;
  }
}

async function importModule(file: string, source: string): Promise<Exports> {
  const standalone = linkIfStandalone(source);
  try {
    if (!standalone) return await (await import("./module-loader.js")).loadModule(file, source);
    rememberFile(file, source, standalone.code);
    return await standalone.run();
  } catch (error) {
    if (error instanceof heddle.HeddleError) throw error;
    const message = error instanceof Error ? error.message : String(error);
    const place = standalone && placeOfThrow(error);
    const line = place ? ` (line ${place.line})` : "";
    throw new UsageError(`${file} failed to load: ${message.split("\nRequire stack")[0]}${line}`);
  }
}

/** Runs a user's module, and picks one of the kernels that it exports. */
export async function importKernel(
  file: string,
  source: string,
  wanted: string | undefined,
): Promise<Source> {
  const exported = await importModule(file, source);
  const kernels = exportedKernels(isKernel(exported) ? { default: exported } : (exported ?? {}));
  if (kernels.size === 0) throw new UsageError(`${file} exports no kernel`, EXPORT_HINT);
  const entryPoints = [...kernels.keys()];
  const entry = wanted ?? usualEntry(entryPoints);
  const kernel = kernels.get(entry);
  if (kernel) return { kernel, entryPoints, entry };
  throw new UsageError(`${file} exports no kernel "${entry}"`, `it has ${entryPoints.join(", ")}`);
}
