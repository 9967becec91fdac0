/** The memory through which a host starts a kernel, and in which a thread runs it. */
import { alignUp } from "../../ir/types.js";
import { access, type Code, int, op, Register } from "./code.js";

/** How far one access can reach: over a vec4 of 64-bit numbers, with the lanes interleaved. */
function accessBytes(width: number): number {
  return 4 * 8 * width;
}

/** The bytes at address 0 stay zero: loads that are out of range go there. */
export const ZERO_BYTES = accessBytes(64);

/** Offsets in the record of one launch, which all its threads share. */
export const JOB = {
  /** A u64: the next workgroup to hand out. It has a cache line to itself. */
  next: 0,
  /** How much fuel a thread gets when it has used up its own. With 0 here, it stops. */
  refill: 128,
  /** How many workgroups a thread takes at a time. */
  chunk: 132,
  parameters: 144,
} as const;

/** Offsets in a job's parameters, with which each frame starts. */
export const PARAMETERS = {
  /** The job's own address. */
  job: 0,
  groups: 4,
  /** An address and a size, both u32, for each buffer. The push constants follow. */
  buffers: 16,
} as const;

/** Lays out one thread's memory: what a workgroup has once, then a record for each gang. */
export class Frame {
  readonly base = new Register("i32");
  readonly gangBase = new Register("i32");
  gangBytes = 0;
  /** The contents of all constants, end to end. */
  readonly data: number[] = [];
  /** Copies the constants to their places. */
  readonly setUp: Code[] = [];
  private readonly constants = new Map<string, number>();
  /** Where stores that must be lost go. */
  readonly dump: number;

  constructor(
    public bytes: number,
    width: number,
  ) {
    this.dump = this.reserve(accessBytes(width));
  }

  reserve(bytes: number): number {
    const offset = alignUp(this.bytes, 16);
    this.bytes = offset + alignUp(bytes, 16);
    return offset;
  }

  reserveInGang(bytes: number): number {
    const offset = alignUp(this.gangBytes, bytes < 16 ? 8 : 16);
    this.gangBytes = offset + bytes;
    return offset;
  }

  constant(bytes: Uint8Array): number {
    const key = bytes.join();
    let offset = this.constants.get(key);
    if (offset === undefined) {
      offset = this.reserve(bytes.length);
      const source = [int(this.data.length), int(bytes.length)];
      this.setUp.push(op("memory.init", this.address(offset), source), 0, 0);
      for (const byte of bytes) this.data.push(byte);
      this.constants.set(key, offset);
    }
    return offset;
  }

  address(offset: number): Code {
    return op("i32.add", this.base, int(offset));
  }

  groupCount(axis: number): Code {
    return this.word(PARAMETERS.groups + axis * 4);
  }

  word(offset: number): Code {
    return access("i32.load", offset, this.base);
  }
}
