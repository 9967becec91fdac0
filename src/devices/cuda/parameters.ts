/** Packs a dispatch's arguments as `cuLaunchKernel` takes them, without allocating. */
import koffi from "koffi";
import type { ParameterReflection, Reflection } from "../../compile/reflection.js";
import type { Dispatch } from "../driver.js";
import type { CudaMemory, MemoryPool } from "./memory.js";
import type { Stream } from "./stream.js";

/** A parameter that holds the address or the size of a buffer. */
interface BufferSlot {
  readonly slot: number;
  readonly buffer: number;
  readonly field: keyof CudaMemory;
}

/** The same for an array of buffers: the parameter points to a table on the device. */
interface TableSlot extends BufferSlot {
  readonly entries: BigUint64Array;
  readonly table: CudaMemory;
}

export class ParameterBlock {
  /** The address of each parameter's value. */
  readonly pointers: BigUint64Array;
  private readonly values: BigUint64Array;
  private readonly push: Uint8Array | undefined;
  private readonly buffers: BufferSlot[] = [];
  private readonly tables: TableSlot[] = [];

  constructor(
    private readonly stream: Stream,
    pool: MemoryPool,
    reflection: Reflection,
    bufferCounts: readonly number[],
  ) {
    const parameters: readonly ParameterReflection[] = reflection.parameters ?? [];
    const pushBytes = Math.ceil((reflection.push?.bytes ?? 0) / 16) * 16;
    const pushOffset = parameters.length * 8;
    // An explicit ArrayBuffer lies outside the JavaScript heap, so its address never changes.
    const storage = new ArrayBuffer(pushOffset + pushBytes + 8);
    const base = koffi.address(storage);
    this.values = new BigUint64Array(storage);
    this.pointers = new BigUint64Array(new ArrayBuffer(pushOffset + 8));

    for (const [slot, parameter] of parameters.entries()) {
      this.pointers[slot] = base + BigInt(parameter.kind === "push" ? pushOffset : slot * 8);
      if (parameter.kind === "push") {
        this.push = new Uint8Array(storage, pushOffset, pushBytes);
        continue;
      }
      const { buffer } = parameter;
      const count = bufferCounts[buffer]!;
      const field = parameter.kind === "buffer" ? "address" : "bytes";
      if (parameter.kind === "bufferCount") {
        this.values[slot] = BigInt(count);
      } else if (count > 0 && reflection.buffers[buffer]!.count === undefined) {
        this.buffers.push({ slot, buffer, field });
      } else if (count > 0) {
        // No address or size is all ones, so the first dispatch uploads the table.
        const entries = new BigUint64Array(count).fill(-1n);
        const table = pool.allocate(entries.byteLength);
        this.values[slot] = table.address;
        this.tables.push({ slot, buffer, field, entries, table });
      }
    }
  }

  fill({ buffers, push }: Dispatch<CudaMemory>): void {
    for (const { slot, buffer, field } of this.buffers) {
      this.values[slot] = buffers[buffer]![0]![field];
    }
    for (const table of this.tables) this.upload(table, buffers[table.buffer]!);
    this.push?.set(push);
  }

  /** The copy is in stream order, so earlier dispatches still see the table that they were given. */
  private upload({ entries, table, field }: TableSlot, bound: readonly CudaMemory[]): void {
    if (bound.every((memory, index) => memory[field] === entries[index])) return;
    entries.set(bound.map((memory) => memory[field]));
    this.stream.upload(table.address, entries);
  }
}
