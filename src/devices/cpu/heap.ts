/** One WebAssembly memory that grows on demand, and a first-fit allocator over it. */

import { ZERO_BYTES } from "../../compile/wasm.js";
import { HeddleError } from "../../ir/error.js";
import { alignUp } from "../../ir/types.js";
import { engine, type WasmMemory } from "./engine.js";

export interface Block {
  readonly address: number;
  readonly bytes: number;
}

const PAGE_BYTES = 65_536;
const MAX_PAGES = 65_536;

/** No two blocks share a cache line, nor the pair of lines that processors fetch together. */
export const ALIGNMENT = 128;

function footprint(bytes: number): number {
  return alignUp(Math.max(bytes, 1), ALIGNMENT);
}

export class Heap {
  readonly memory: WasmMemory;
  /** In order of address, none touching another or `top`. */
  private readonly holes: Block[] = [];
  /** Where the last block ends. */
  private top = footprint(ZERO_BYTES);
  /** From here up, memory has never been used. */
  private untouched = this.top;

  constructor(readonly shared: boolean) {
    try {
      this.memory = new engine.Memory({ initial: 1, maximum: MAX_PAGES, shared });
    } catch (cause) {
      throw new HeddleError("out-of-memory", "the cpu device cannot reserve its memory", { cause });
    }
  }

  /** The view is good until the next allocation. */
  view(address: number, bytes: number): Uint8Array {
    return new Uint8Array(this.memory.buffer, address, bytes);
  }

  allocate(bytes: number, zeroed = false): Block {
    const { untouched } = this;
    const address = this.takeHole(footprint(bytes)) ?? this.extend(bytes);
    if (zeroed && address < untouched) {
      // Shared memory is filled one element at a time, so the elements should be wide.
      const words = Math.min(footprint(bytes), untouched - address) / 8;
      new BigUint64Array(this.memory.buffer, address, words).fill(0n);
    }
    return { address, bytes };
  }

  free(block: Block): void {
    let [start, end] = [block.address, block.address + footprint(block.bytes)];
    let index = this.holes.findLastIndex(({ address }) => address < start) + 1;
    if (this.holes[index]?.address === end) end += this.holes.splice(index, 1)[0]!.bytes;
    const before = this.holes[index - 1];
    if (before && before.address + before.bytes === start) {
      start = this.holes.splice(--index, 1)[0]!.address;
    }
    if (end === this.top) this.top = start;
    else this.holes.splice(index, 0, { address: start, bytes: end - start });
  }

  private takeHole(bytes: number): number | undefined {
    const index = this.holes.findIndex((hole) => hole.bytes >= bytes);
    const hole = this.holes[index];
    if (!hole) return undefined;
    if (hole.bytes === bytes) this.holes.splice(index, 1);
    else this.holes[index] = { address: hole.address + bytes, bytes: hole.bytes - bytes };
    return hole.address;
  }

  private extend(bytes: number): number {
    const address = this.top;
    const end = address + footprint(bytes);
    const missing = Math.ceil((end - this.memory.buffer.byteLength) / PAGE_BYTES);
    try {
      if (missing > 0) this.memory.grow(missing);
    } catch (cause) {
      const used = this.holes.reduce((rest, hole) => rest - hole.bytes, address);
      const reason = `the cpu device has no room for ${bytes} more bytes, with ${used} in use`;
      const hint = "it has at most 4 GiB in all; destroy buffers that are no longer needed";
      throw new HeddleError("out-of-memory", reason, { hint, cause });
    }
    this.top = end;
    this.untouched = Math.max(this.untouched, end);
    return address;
  }
}
