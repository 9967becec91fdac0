import * as heddle from "../index.js";
import { EXPORT_HINT, exportedKernels, isKernel, usualEntry } from "../modules/kernels.js";
import {
  type Exports,
  linkModule,
  ModuleError,
  type StandaloneModule,
  stripTypes,
} from "../modules/standalone.js";
import { loadFailure } from "./module-failure.js";
import { forgetFiles, rememberEntry, rememberFile } from "./module-places.js";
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
    throw loadFailure(file, error, standalone !== undefined);
  }
}

/** Runs a user's module, and picks one of the kernels that it exports. */
export async function importKernel(
  file: string,
  source: string,
  wanted: string | undefined,
): Promise<Source> {
  forgetFiles();
  const exported = await importModule(file, source);
  const kernels = exportedKernels(isKernel(exported) ? { default: exported } : (exported ?? {}));
  if (kernels.size === 0) throw new UsageError(`${file} exports no kernel`, EXPORT_HINT);
  const entryPoints = [...kernels.keys()];
  const entry = wanted ?? usualEntry(entryPoints);
  const kernel = kernels.get(entry);
  rememberEntry(file, entry);
  if (kernel) return { kernel, entryPoints, entry };
  throw new UsageError(`${file} exports no kernel "${entry}"`, `it has ${entryPoints.join(", ")}`);
}
