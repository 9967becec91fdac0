/** A Slang dump gives no workgroup size, so `load` or the launch does. */
import { HeddleError } from "../ir/error.js";
import type { Module } from "../ir/module.js";
import { readSlangIr, type SlangOptions } from "../read/slang/index.js";
import { type Extent, Kernel } from "./kernel.js";

const DEFAULT_SIZE = 64;

export function loadSlangIr(
  text: string,
  options: Omit<SlangOptions, "workgroupSize"> & { readonly workgroupSize?: Extent | undefined },
): Kernel {
  const loadedSize = sizeOf(options.workgroupSize ?? DEFAULT_SIZE);
  const { module, entryPoints } = readSlangIr(text, { ...options, workgroupSize: loadedSize });
  const kernels = new Map<string, Kernel>();
  return new Kernel(module, entryPoints, (args, grid) => {
    const workgroupSize = sizeOf(grid.workgroupSize ?? loadedSize);
    const key = workgroupSize.join();
    if (!kernels.has(key)) kernels.set(key, new Kernel({ ...module, workgroupSize }, entryPoints));
    return { kernel: kernels.get(key)!, args, grid };
  });
}

function sizeOf(extent: Extent): Module["workgroupSize"] {
  const sizes = [extent].flat();
  const [x, y = 1, z = 1] = sizes;
  const whole = sizes.every((size) => Number.isInteger(size) && size >= 1 && size < 2 ** 32);
  if (x !== undefined && sizes.length <= 3 && whole) return [x, y, z];
  const reason = `workgroupSize takes one to three positive whole numbers, not [${sizes.join(", ")}]`;
  throw new HeddleError("argument", reason);
}
