import * as heddle from "../index.js";
import {
  type Exports,
  linkModule,
  ModuleError,
  type StandaloneModule,
  stripTypes,
} from "../modules/standalone.js";
import { rememberFile } from "./module-errors.js";
import type { Source } from "./source.js";
import { UsageError } from "./usage.js";

function isKernel(value: unknown): value is heddle.Kernel {
  return Object.prototype.toString.call(value) === "[object HeddleKernel]";
}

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
    throw new UsageError(`${file} failed to load: ${message.split("\nRequire stack")[0]}`);
  }
}

/** Runs a user's module, and picks one of the kernels that it exports. */
export async function importKernel(
  file: string,
  source: string,
  entry: string | undefined,
): Promise<Source> {
  const exported = await importModule(file, source);
  const all = isKernel(exported) ? { default: exported } : (exported ?? {});
  const kernels = new Map(Object.entries(all).filter(([, value]) => isKernel(value)));
  const entryPoints = [...kernels.keys()];
  if (kernels.size === 0) {
    throw new UsageError(`${file} exports no kernel`, "write `export const name = kernel(...)`");
  }
  const usual = ["default", "main"].find((name) => kernels.has(name)) ?? entryPoints[0]!;
  const kernel = kernels.get(entry ?? usual) as heddle.Kernel | undefined;
  if (kernel) return { kernel, entryPoints, entry: entry ?? usual };
  throw new UsageError(`${file} exports no kernel "${entry}"`, `it has ${entryPoints.join(", ")}`);
}
