/** Runs a bare module on the interpreter, with no device and no checks of its arguments. */

import { bindingName } from "../../src/compile/reflect.js";
import { compileProgram } from "../../src/devices/sim/compile.js";
import { printToConsole } from "../../src/devices/sim/grid.js";
import { launch } from "../../src/devices/sim/launch.js";
import type { ProgramOptions } from "../../src/devices/sim/program.js";
import { checkSubgroupSize } from "../../src/devices/sim/subgroup-sizes.js";
import { DEFAULT_STEP_LIMIT } from "../../src/devices/sim/watchdog.js";
import { HeddleError } from "../../src/ir/error.js";
import type { Global, Module } from "../../src/ir/module.js";

/** A list stands for an array of buffers. */
type Contents = ArrayBufferView | readonly ArrayBufferView[];

export interface InterpretOptions extends Omit<ProgramOptions, "subgroupSize"> {
  /** By a global's name or by `SET.BINDING`; or as a list, by binding in set 0. */
  readonly buffers?: Readonly<Record<string, Contents>> | readonly Contents[] | undefined;
  readonly push?: ArrayBufferView | undefined;
  /** Missing dimensions are 1. */
  readonly groups?: number | readonly number[] | undefined;
  /** The default is the module's, or else 32. */
  readonly subgroupSize?: number | undefined;
  readonly stepLimit?: number | undefined;
  readonly print?: ((line: string) => void) | undefined;
}

/** Runs a launch to its end, changing the given buffers in place. The module stays as it is. */
export function interpret(module: Module, options: InterpretOptions = {}): void {
  const { groups = 1, stepLimit = DEFAULT_STEP_LIMIT, print = printToConsole } = options;
  const subgroupSize = checkSubgroupSize(options.subgroupSize ?? module.subgroupSize);
  const program = compileProgram(module, { ...options, subgroupSize });
  const [x = 1, y = 1, z = 1] = [groups].flat();
  const bindings = (global: Global): Uint8Array[] => {
    const contents = global.binding ? bufferFor(global, module, options) : options.push;
    if (contents) return [contents].flat().map(bytesOf);
    const name = global.name || (global.binding ? bindingName(global.binding) : "push");
    throw new HeddleError("argument", `nothing is given for "${name}"`);
  };
  const running = launch(program, { groups: [x, y, z], bindings, print }, stepLimit);
  while (!running.next().done);
}

function bufferFor(
  global: Global,
  { globals }: Module,
  { buffers = {} }: InterpretOptions,
): Contents | undefined {
  const given = new Map<string, Contents>(Object.entries(buffers));
  const { set, binding } = global.binding!;
  if (Array.isArray(buffers)) return set === 0 ? given.get(String(binding)) : undefined;
  const key = bindingName({ set, binding });
  const views = globals.filter((other) => other.binding && bindingName(other.binding) === key);
  const name = [key, ...views.map((view) => view.name)].find((known) => given.has(known));
  return name === undefined ? undefined : given.get(name);
}

function bytesOf({ buffer, byteOffset, byteLength }: ArrayBufferView): Uint8Array {
  return new Uint8Array(buffer, byteOffset, byteLength);
}
