import { reflect } from "../compile/reflect.js";
import type { Reflection } from "../compile/reflection.js";
import { HeddleError } from "../ir/error.js";
import type { Module } from "../ir/module.js";

export type TypedArray =
  | Int8Array
  | Uint8Array
  | Int16Array
  | Uint16Array
  | Int32Array
  | Uint32Array
  | BigInt64Array
  | BigUint64Array
  | Float32Array
  | Float64Array;

/** What a kernel takes for a buffer: the result of `device.buffer`. */
export interface BufferArgument<T extends TypedArray = TypedArray> {
  readonly byteLength: number;
  read(): Promise<T>;
}

/** The arguments of a loaded kernel, by name or by `SET.BINDING`. */
export type KernelArguments = Readonly<Record<string, unknown>>;

/** A compute kernel, ready to run on any device or to compile for any target. It never changes. */
export class Kernel<Args = KernelArguments> {
  /** Only for the type checker: it is never set. */
  declare readonly argumentTypes?: Args;
  /** The names of all the compute entry points in the source, this one included. */
  readonly entryPoints: readonly string[];
  /** @internal */
  readonly module: Module;
  #reflection: Reflection | undefined;

  /** @internal */
  constructor(module: Module, entryPoints: readonly string[] = [module.entry.name]) {
    this.module = module;
    this.entryPoints = entryPoints;
  }

  get [Symbol.toStringTag](): string {
    return "HeddleKernel";
  }

  get name(): string {
    return this.module.entry.name;
  }

  /** The kernel's arguments, spec constants and needs, as its source declares them. */
  get reflection(): Reflection {
    this.#reflection ??= reflect(this.module);
    return this.#reflection;
  }
}

export function checkKernel(value: unknown): void {
  if (value instanceof Kernel) return;
  throw new HeddleError("argument", "expected a kernel, as kernel() or load() returns");
}
