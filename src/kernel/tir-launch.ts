/** A TIR kernel works out its own grid from its scalar arguments. */
import { HeddleError } from "../ir/error.js";
import type { Scalar } from "../ir/scalar.js";
import { readTir, type TirKernel, type TirOptions } from "../read/tir/index.js";
import { Kernel, type KernelArguments } from "./kernel.js";

export function loadTir(text: string, options: TirOptions): Kernel {
  const tir = readTir(text, options);
  const kernel = new Kernel(tir.module, tir.entryPoints);
  return new Kernel(tir.module, tir.entryPoints, (given, grid) => {
    const args = withoutUnused(given, kernel);
    if (grid.groups !== undefined || grid.threads !== undefined) return { kernel, args, grid };
    return { kernel, args, grid: { ...grid, groups: groupsFor(tir, kernel, args) } };
  });
}

/** Nothing says whether an unused parameter is a buffer or a scalar, so it takes either. */
function withoutUnused(args: KernelArguments, { reflection }: Kernel): KernelArguments {
  const unused = reflection.buffers.filter(({ used }) => !used);
  if (unused.length === 0) return args;
  return { ...args, ...Object.fromEntries(unused.map(({ name }) => [name, undefined])) };
}

/** Any grid serves for bad arguments, as the launch refuses those first. */
function groupsFor(tir: TirKernel, { reflection }: Kernel, args: KernelArguments): number[] {
  const block = args?.push as Record<string, unknown> | undefined;
  const values = (reflection.push?.members ?? []).map(({ name }, index) => {
    const inBlock = Array.isArray(block) ? block[index] : block?.[name];
    const value = args?.[name] ?? args?.[`push.${name}`] ?? inBlock;
    return typeof value === "boolean" ? Number(value) : value;
  });
  if (values.every(isScalar)) return tir.groups(values);
  if (block === undefined) return [0];
  throw new HeddleError("argument", "the grid cannot be worked out from this value of push", {
    hint: "give each scalar by its name",
  });
}

function isScalar(value: unknown): value is Scalar {
  return typeof value === "bigint" || (typeof value === "number" && !Number.isNaN(value));
}
