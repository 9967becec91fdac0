import type { Device } from "../../src/devices/device.js";
import { Builder } from "../../src/ir/builder.js";
import { type Global, type Module, newFunction, type Value } from "../../src/ir/module.js";
import { bitsOf, fromBits, type Scalar, toScalar } from "../../src/ir/scalar.js";
import {
  arrayOf,
  laneType,
  partType,
  pointerTo,
  type ScalarType,
  type Type,
  u32,
  vectorOf,
} from "../../src/ir/types.js";
import { verify } from "../../src/ir/verify.js";
import { Kernel } from "../../src/kernel/kernel.js";
import { interpret } from "../support/interpret.js";

export interface Launch {
  readonly groups?: readonly [number, number, number];
  readonly subgroupSize?: number;
}

/** Runs a module, and copies what it wrote back into `buffers`. */
export async function runOn(
  device: Device,
  module: Module,
  buffers: Record<string, Uint32Array>,
  launch: Launch = {},
): Promise<void> {
  const entries = Object.entries(buffers).map(
    ([name, words]) => [name, device.buffer(words.buffer as ArrayBuffer)] as const,
  );
  await device.run(new Kernel(module), Object.fromEntries(entries), {
    groups: [1, 1, 1],
    ...launch,
  });
  for (const [name, buffer] of entries) {
    buffers[name]!.set(new Uint32Array((await buffer.read()).buffer));
    buffer.destroy();
  }
}

function storageBuffer(name: string, binding: number, contents: Type): Global {
  const type = pointerTo("storage", contents);
  return { kind: "global", name, type, binding: { set: 0, binding }, access: "readWrite" };
}

/** What one value was in each invocation, as its scalars. Only valid after the run. */
export type Column = (invocation: number) => Scalar[];

/**
 * A kernel that works like a spreadsheet, with a row for each invocation. Inputs are loaded from a
 * buffer, so nothing folds.
 */
export class Sheet {
  readonly module: Module;
  readonly b: Builder;
  readonly row: Value;
  readonly rows: number;
  private readonly inputWords = [0];
  private readonly scratchWords = new Map<string, number>();
  private outputWords = 1;
  private results = new Uint32Array();

  constructor(
    workgroupSize: number,
    private readonly groups = 1,
  ) {
    const words = arrayOf(u32, undefined);
    const globals = [storageBuffer("input", 0, words), storageBuffer("output", 1, words)];
    const entry = newFunction("main");
    this.module = {
      entry,
      functions: [],
      globals,
      overrides: [],
      workgroupSize: [workgroupSize, 1, 1],
    };
    this.b = new Builder(entry.region);
    this.row = this.b.extract(this.b.op("globalId", []), 0);
    this.rows = workgroupSize * groups;
  }

  /** `valueAt` gives each scalar of the value in each row. */
  input(type: Type, valueAt: (row: number, scalar: number) => Scalar): Value {
    let scalars = 0;
    const load = (part: Type): Value => {
      if (part.kind !== "scalar") return this.b.generate(part, (at) => load(partType(part, at)));
      const scalar = scalars++;
      return this.inputBits(part, (row) => bitsOf(part, toScalar(part, valueAt(row, scalar))));
    };
    return load(type);
  }

  inputBits(type: ScalarType, bitsAt: (row: number) => bigint): Value {
    const { b } = this;
    const bits = Array.from({ length: this.rows }, (_, row) => bitsAt(row));
    const words = (type.bits === 64 ? [0n, 32n] : [0n]).map((shift) => {
      const start = this.inputWords.length;
      this.inputWords.push(...bits.map((all) => Number(BigInt.asUintN(32, all >> shift))));
      return b.load(b.element(this.module.globals[0]!, b.add(this.row, start)));
    });
    if (type.bits === 64) return b.bitcast(b.construct(vectorOf(u32, 2), words), type);
    if (type.name === "f16") return b.extract(b.bitcast(words[0]!, vectorOf(type, 2)), 0);
    return type.bits === 32 ? b.bitcast(words[0]!, type) : b.convert(words[0]!, type);
  }

  /** A storage buffer that starts as zeros. */
  scratch(type: Type): Global {
    const binding = this.module.globals.filter((global) => global.binding).length;
    const global = storageBuffer(`scratch${binding}`, binding, type);
    this.module.globals.push(global);
    this.scratchWords.set(global.name, Math.ceil(type.size / 4));
    return global;
  }

  output(value: Value): Column {
    const readers = this.scalarsOf(value).map((scalar) => {
      const bitsAt = this.outputBits(scalar);
      return (row: number) => fromBits(laneType(scalar.type), bitsAt(row));
    });
    return (row) => readers.map((read) => read(row));
  }

  outputBits(scalar: Value): (row: number) => bigint {
    const { b } = this;
    const [low, high] = this.wordsOf(scalar).map((word) => {
      const start = this.outputWords;
      this.outputWords += this.rows;
      b.store(b.element(this.module.globals[1]!, b.add(this.row, start)), word);
      return start;
    });
    const wordAt = (start: number | undefined, row: number): bigint => {
      return start === undefined ? 0n : BigInt(this.results[start + row]!);
    };
    return (row) => wordAt(low, row) | (wordAt(high, row) << 32n);
  }

  /** Runs on the interpreter itself where there is no device. */
  async run(device?: Device, subgroupSize?: number): Promise<void> {
    if (!this.b.terminated) this.b.return();
    verify(this.module);
    this.results = new Uint32Array(this.outputWords);
    const buffers: Record<string, Uint32Array> = {
      input: Uint32Array.from(this.inputWords),
      output: this.results,
    };
    for (const [name, words] of this.scratchWords) buffers[name] = new Uint32Array(words);
    const launch = { groups: [this.groups, 1, 1] as const, subgroupSize };
    if (device) await runOn(device, this.module, buffers, launch);
    else interpret(this.module, { buffers, ...launch });
  }

  /** A whole column. */
  read(column: Column): Scalar[][] {
    return Array.from({ length: this.rows }, (_, row) => column(row));
  }

  private scalarsOf(value: Value): Value[] {
    if (value.type.kind === "scalar") return [value];
    return this.b.parts(value).flatMap((part) => this.scalarsOf(part));
  }

  private wordsOf(scalar: Value): Value[] {
    const { b } = this;
    const type = laneType(scalar.type);
    if (type.bits === 64) return b.parts(b.bitcast(scalar, vectorOf(u32, 2)));
    if (type.bits === 32) return [b.bitcast(scalar, u32)];
    if (type.name !== "f16") return [b.convert(scalar, u32)];
    return [b.bitcast(b.construct(vectorOf(type, 2), [scalar, b.constant(type, 0)]), u32)];
  }
}
