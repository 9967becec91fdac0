/** The `cpu` device: kernels as WebAssembly SIMD, with workgroups spread over worker threads. */

import { FEATURES } from "../../compile/reflection.js";
import { compileWasm } from "../../compile/wasm.js";
import { HeddleError } from "../../ir/error.js";
import type { DeviceInfo, Dispatch, Driver, PipelineRequest } from "../driver.js";
import { engine } from "./engine.js";
import { type Block, Heap } from "./heap.js";
import { Launcher, type Pipeline } from "./launcher.js";
import { Queue } from "./queue.js";
import { availableThreads } from "./threads.node.js";

export interface CpuOptions {
  /** A power of two from 4 to 64. The default is 16. */
  readonly subgroupSize?: number | undefined;
  /**
   * The most worker threads to use; the default is one for each core. With 0, or on a page that is
   * not cross-origin isolated, kernels run on the calling thread and stop only between workgroups.
   */
  readonly workers?: number | undefined;
}

const SUBGROUP_SIZES = [4, 8, 16, 32, 64];
const MAX_WORKERS = 256;

/** Lengths are then never negative as i32. */
const MAX_BUFFER_BYTES = 2 ** 31 - 1;

/** How long work may go on after `close`, so that a last read can finish and an endless loop cannot. */
const CLOSING_MS = 1000;

function describe(subgroupSize: number, workers: number): DeviceInfo {
  return {
    name: "cpu",
    description: `WebAssembly SIMD on ${workers > 1 ? `${workers} threads` : "1 thread"}`,
    gpu: false,
    subgroupSize,
    subgroupSizes: SUBGROUP_SIZES,
    features: FEATURES,
    cooperativeMatrices: [],
    asyncCopies: false,
    limits: {
      workgroupSize: [1024, 1024, 1024],
      workgroupInvocations: 1024,
      groups: [2 ** 31 - 1, 65_535, 65_535],
      workgroupBytes: 2 ** 20,
      pushBytes: 4096,
      storageBufferBytes: MAX_BUFFER_BYTES,
      uniformBufferBytes: MAX_BUFFER_BYTES,
    },
  };
}

export class CpuDriver implements Driver<Block, Pipeline> {
  readonly info: DeviceInfo;
  /** Dropped on closing, since only the garbage collector can release a WebAssembly memory. */
  private launcher: Launcher | undefined;
  private readonly queue = new Queue();

  constructor(subgroupSize: number, workers: number) {
    this.info = describe(subgroupSize, workers);
    this.launcher = new Launcher(new Heap(workers > 0), workers);
  }

  private get heap(): Heap {
    if (!this.launcher) throw new HeddleError("device", "the cpu device is closed");
    return this.launcher.heap;
  }

  allocate(bytes: number, contents?: Uint8Array): Block {
    const block = this.heap.allocate(bytes, !contents);
    if (contents) this.heap.view(block.address, bytes).set(contents);
    return block;
  }

  free(memory: Block): void {
    this.queue.always(() => this.heap.free(memory));
  }

  write({ address }: Block, offset: number, data: Uint8Array): void {
    const kept = this.queue.idle ? data : new Uint8Array(data);
    this.queue.push(() => this.heap.view(address + offset, kept.length).set(kept));
  }

  read({ address }: Block, offset: number, bytes: number): Promise<Uint8Array> {
    return this.queue.result(() => this.heap.view(address + offset, bytes).slice());
  }

  copy(from: Block, fromOffset: number, to: Block, toOffset: number, bytes: number): void {
    this.queue.push(() => {
      this.heap
        .view(to.address + toOffset, bytes)
        .set(this.heap.view(from.address + fromOffset, bytes));
    });
  }

  createPipeline({ module, reflection, subgroupSize, bufferCounts }: PipelineRequest): Pipeline {
    const kernel = compileWasm(module, {
      subgroupSize: subgroupSize ?? module.subgroupSize ?? this.info.subgroupSize,
      bindings: reflection.buffers.map(({ set, binding }, at) => ({
        set,
        binding,
        count: bufferCounts[at]!,
      })),
      pushBytes: reflection.push?.bytes ?? 0,
      sharedMemory: this.heap.shared,
    });
    const writes = reflection.buffers.map(({ access }) => access !== "read");
    return { kernel, module: new engine.Module(kernel.code), writes, tooLong: Infinity };
  }

  dispatch(pipeline: Pipeline, { buffers, push, groups }: Dispatch<Block>): void {
    const launch = { pipeline, buffers, push: new Uint8Array(push), groups: [...groups] as const };
    this.queue.push(() => this.launcher!.start(launch));
  }

  finish(): Promise<void> {
    return this.queue.result(() => undefined);
  }

  startTimer(): () => Promise<number> {
    let start = 0;
    this.queue.always(() => {
      start = performance.now();
    });
    return (): Promise<number> => this.queue.result(() => performance.now() - start);
  }

  abort(): void {
    this.cancel("the work on the cpu device was aborted");
  }

  close(): void {
    const giveUp = (): void =>
      this.cancel("the cpu device was closed before its work had finished");
    const timer = setTimeout(giveUp, CLOSING_MS);
    this.queue.always(() => {
      clearTimeout(timer);
      this.launcher?.close();
      this.launcher = undefined;
    });
  }

  private cancel(reason: string): void {
    this.launcher?.stop();
    this.queue.cancel(new HeddleError("device", reason));
  }
}

export async function openCpu({ subgroupSize = 16, workers }: CpuOptions = {}): Promise<CpuDriver> {
  if (!engine) {
    throw new HeddleError("device", "the cpu device needs WebAssembly", {
      hint: 'use the "sim" device',
    });
  }
  if (!SUBGROUP_SIZES.includes(subgroupSize)) {
    throw new HeddleError("argument", `the cpu device has no subgroups of ${subgroupSize} lanes`, {
      hint: "use a power of two from 4 to 64",
    });
  }
  if (
    workers !== undefined &&
    !(Number.isInteger(workers) && workers >= 0 && workers <= MAX_WORKERS)
  ) {
    throw new HeddleError(
      "argument",
      `workers must be a whole number from 0 to ${MAX_WORKERS}, not ${workers}`,
    );
  }
  const available = Math.min(availableThreads(), MAX_WORKERS);
  return new CpuDriver(subgroupSize, available === 0 ? 0 : (workers ?? available));
}
