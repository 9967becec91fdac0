import type { Reflection } from "../compile/reflection.js";
import { TARGETS, type Target, type TargetCode } from "../compile/targets.js";
import { cloneModule } from "../ir/clone.js";
import { HeddleError } from "../ir/error.js";
import { checkKernel, type Kernel } from "./kernel.js";

export interface CompileOptions<To extends Target = Target> {
  readonly to: To;
}

export interface Compiled<To extends Target = Target> {
  /** Bytes for `spirv`, and text for every other target. */
  readonly code: TargetCode<To>;
  /** How a host binds and launches this code. */
  readonly reflection: Reflection;
}

export function compile<To extends Target>(
  kernel: Kernel<unknown>,
  options: CompileOptions<To>,
): Compiled<To> {
  checkKernel(kernel);
  const to = options?.to;
  if (!Object.hasOwn(TARGETS, to)) {
    const hint = `the targets are ${Object.keys(TARGETS).join(", ")}`;
    throw new HeddleError("argument", `there is no target "${to}"`, { hint });
  }
  return TARGETS[to](cloneModule(kernel.module)) as Compiled<To>;
}
