/** Moves bytes at any alignment, though WebGPU moves only whole words. */
import { alignUp } from "../../ir/types.js";
import type { Errors } from "./errors.js";
import { MAP_READ, USAGE } from "./flags.js";
import { createMemory, type WebGpuMemory } from "./memory.js";
import type { Queue } from "./queue.js";

/** Each invocation merges into one word of the destination the bytes that belong there. */
const BYTE_COPY = `
struct Span { source: u32, destination: u32, bytes: u32 }
@group(0) @binding(0) var<storage, read> source: array<u32>;
@group(0) @binding(1) var<storage, read_write> destination: array<u32>;
@group(0) @binding(2) var<uniform> span: Span;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let word = span.destination / 4 + id.x;
  for (var byte = 0u; byte < 4; byte++) {
    let position = word * 4 + byte - span.destination;
    if position < span.bytes {
      let at = span.source + position;
      let value = extractBits(source[at / 4], at % 4 * 8, 8);
      destination[word] = insertBits(destination[word], value, byte * 8, 8);
    }
  }
}`;
const BYTES_PER_GROUP = 64 * 4;
/** Small enough for one dispatch and one binding on every device. */
const BYTES_PER_DISPATCH = 2 ** 23;
const BINDING_ALIGNMENT = 256;

function alignDown(offset: number, alignment: number): number {
  return offset - (offset % alignment);
}

export class Transfers {
  private byteCopy: GPUComputePipeline | undefined;

  constructor(
    private readonly device: GPUDevice,
    private readonly errors: Errors,
    private readonly queue: Queue,
  ) {}

  write(memory: WebGpuMemory, offset: number, data: Uint8Array): void {
    memory.checkUsage("COPY_DST");
    const head = Math.min(alignUp(offset, 4) - offset, data.length);
    const end = head + alignDown(data.length - head, 4);
    if (end > head) this.queue.write(memory, offset + head, data.subarray(head, end));
    if (head > 0) this.writePartOfWord(memory, offset, data.subarray(0, head));
    if (end < data.length) this.writePartOfWord(memory, offset + end, data.subarray(end));
  }

  private writePartOfWord(memory: WebGpuMemory, offset: number, bytes: Uint8Array): void {
    const word = new Uint8Array(4);
    word.set(bytes);
    if (offset % 4 === 0 && offset + bytes.length === memory.bytes) {
      this.queue.write(memory, offset, word);
      return;
    }
    const staging = createMemory(this.device, this.errors, 4);
    this.queue.write(staging, 0, word);
    this.copyBytes(staging, 0, memory, offset, bytes.length);
    this.queue.retire(staging);
  }

  async read(memory: WebGpuMemory, offset: number, bytes: number): Promise<Uint8Array> {
    memory.checkUsage("COPY_SRC");
    const skipped = offset % 4;
    const size = alignUp(skipped + bytes, 4);
    const staging = createMemory(this.device, this.errors, size, USAGE.MAP_READ | USAGE.COPY_DST);
    const { buffer } = staging;
    try {
      this.copyWords(memory, offset - skipped, staging, 0, size);
      this.queue.flush();
      await this.errors.wait(this.errors.capture("read a buffer", () => buffer.mapAsync(MAP_READ)));
      if (memory.failure) throw memory.failure;
      return new Uint8Array(buffer.getMappedRange(), skipped, bytes).slice();
    } finally {
      buffer.destroy();
    }
  }

  copy(from: WebGpuMemory, start: number, to: WebGpuMemory, offset: number, bytes: number): void {
    from.checkUsage("COPY_SRC");
    to.checkUsage("COPY_DST");
    const aligned = start % 4 === 0 && offset % 4 === 0 && bytes % 4 === 0;
    if (aligned && from.buffer !== to.buffer) {
      this.copyWords(from, start, to, offset, bytes);
      return;
    }
    // WebGPU never copies a buffer to itself.
    const skipped = start % 4;
    const between = createMemory(this.device, this.errors, skipped + bytes);
    this.copyWords(from, start - skipped, between, 0, alignUp(skipped + bytes, 4));
    if (aligned) this.copyWords(between, 0, to, offset, bytes);
    for (let done = 0; !aligned && done < bytes; done += BYTES_PER_DISPATCH) {
      const count = Math.min(BYTES_PER_DISPATCH, bytes - done);
      this.copyBytes(between, skipped + done, to, offset + done, count);
    }
    this.queue.retire(between);
  }

  private copyWords(
    from: WebGpuMemory,
    start: number,
    to: WebGpuMemory,
    offset: number,
    bytes: number,
  ): void {
    this.queue.step([from, to], () => {
      this.queue.encoder().copyBufferToBuffer(from.buffer, start, to.buffer, offset, bytes);
    });
  }

  private copyBytes(
    from: WebGpuMemory,
    start: number,
    to: WebGpuMemory,
    offset: number,
    bytes: number,
  ): void {
    const { device, queue } = this;
    to.checkUsage("STORAGE");
    const windowOf = ({ buffer }: WebGpuMemory, at: number): GPUBufferBinding => {
      const first = alignDown(at, BINDING_ALIGNMENT);
      return { buffer, offset: first, size: alignUp(at + bytes, 4) - first };
    };
    const span = Uint32Array.of(start % BINDING_ALIGNMENT, offset % BINDING_ALIGNMENT, bytes, 0);
    const record = (): void => {
      this.byteCopy ??= device.createComputePipeline({
        layout: "auto",
        compute: { module: device.createShaderModule({ code: BYTE_COPY }) },
      });
      const staged = queue.stage(new Uint8Array(span.buffer));
      const block = { buffer: queue.argumentBuffer, offset: staged, size: span.byteLength };
      const resources = [windowOf(from, start), windowOf(to, offset), block];
      const entries = resources.map((resource, binding) => ({ binding, resource }));
      const layout = this.byteCopy.getBindGroupLayout(0);
      const pass = queue.pass();
      pass.setPipeline(this.byteCopy);
      pass.setBindGroup(0, device.createBindGroup({ layout, entries }));
      pass.dispatchWorkgroups(Math.ceil((bytes + 3) / BYTES_PER_GROUP));
    };
    queue.step([from, to], () => this.errors.capture("copy bytes", record), span.byteLength);
  }
}
