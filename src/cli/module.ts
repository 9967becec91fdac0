import { extname, relative, resolve } from "node:path";
import { createJiti } from "jiti";
import * as heddle from "../index.js";
import { rememberFile } from "./module-errors.js";
import type { Source } from "./source.js";
import { UsageError } from "./usage.js";

function isKernel(value: unknown): value is heddle.Kernel {
  return Object.prototype.toString.call(value) === "[object HeddleKernel]";
}

async function importModule(file: string, source: string): Promise<Record<string, unknown>> {
  const filename = resolve(file);
  const compiler = createJiti(import.meta.url, { fsCache: false });
  const jiti = createJiti(import.meta.url, {
    // The module gets this copy of Heddle, whichever one is installed beside it, if any.
    virtualModules: { heddle },
    fsCache: false,
    interopDefault: false,
    transform(options): { code: string } {
      const code = compiler.transform({ ...options, retainLines: true });
      const name = options.filename === filename ? file : relative(".", options.filename ?? "");
      rememberFile(name, options.source, code);
      return { code };
    },
  });
  try {
    const ext = extname(file).toLowerCase();
    const evaluation = { filename, ext, async: true, forceTranspile: true };
    return (await jiti.evalModule(source, evaluation)) as Record<string, unknown>;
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
