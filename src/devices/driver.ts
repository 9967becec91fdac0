import type { CooperativeShape, Feature, Reflection } from "../compile/reflection.js";
import type { Module } from "../ir/module.js";

export type DeviceName = "cuda" | "vulkan" | "webgpu" | "cpu" | "sim";

export type Dimensions = readonly [number, number, number];

export interface DeviceLimits {
  readonly workgroupSize: Dimensions;
  readonly workgroupInvocations: number;
  readonly groups: Dimensions;
  readonly workgroupBytes: number;
  readonly pushBytes: number;
  readonly storageBufferBytes: number;
  readonly uniformBufferBytes: number;
}

export interface DeviceInfo {
  readonly name: DeviceName;
  /** The hardware and its driver, for people. */
  readonly description: string;
  /** False for anything that runs on the CPU, a software Vulkan driver included. */
  readonly gpu: boolean;
  /** What a kernel gets that asks for no particular size. */
  readonly subgroupSize: number;
  /** Every size that a kernel or a launch may ask for, emulated ones included. */
  readonly subgroupSizes: readonly number[];
  readonly features: readonly Feature[];
  /** The products that the hardware has. A kernel that uses any other is emulated, slowly. */
  readonly cooperativeMatrices: readonly CooperativeShape[];
  /** Whether an asynchronous copy overlaps other work. If not, it is a load and a store. */
  readonly asyncCopies: boolean;
  readonly limits: DeviceLimits;
}

export interface PipelineRequest {
  /** A copy of the kernel as it was read, which the driver may change. */
  readonly module: Module;
  readonly reflection: Reflection;
  /** One of `info.subgroupSizes`, where the kernel or the launch asks for one. */
  readonly subgroupSize: number | undefined;
  /** For each of `reflection.buffers`, how many buffers every dispatch binds; 0 if it is unused. */
  readonly bufferCounts: readonly number[];
}

export interface Dispatch<Memory> {
  /** For each of `reflection.buffers`, as many as `bufferCounts` said. */
  readonly buffers: readonly (readonly Memory[])[];
  /** `reflection.push.bytes` long, or empty. It is only valid until `dispatch` returns. */
  readonly push: Uint8Array;
  /** None is 0. */
  readonly groups: Dimensions;
  /** The caller's GPUCommandEncoder, to record into. Only a driver with `wrap` is given one. */
  readonly encoder?: object | undefined;
}

/**
 * What one API must provide. `Device` has checked every argument, feature and limit before a
 * driver sees it. Work takes effect in the order of the calls, each step seeing all that earlier
 * steps wrote, and only the methods that return a promise wait for it. Failures are `HeddleError`s.
 */
export interface Driver<Memory = unknown, Pipeline = unknown> {
  readonly info: DeviceInfo;
  /** `contents`, if given, is `bytes` long; otherwise the memory holds zeros. `bytes` may be 0. */
  allocate(bytes: number, contents?: Uint8Array): Memory;
  /** Memory that is the caller's own GPUBuffer, which `free` leaves alone. */
  wrap?(foreign: object): { memory: Memory; bytes: number };
  unwrap?(memory: Memory): object;
  /** Work that is already queued may still use the memory. */
  free(memory: Memory): void;
  /** The caller may change `data` as soon as this returns. */
  write(memory: Memory, offset: number, data: Uint8Array): void;
  /** Resolves to a fresh array that starts its own `ArrayBuffer`. */
  read(memory: Memory, offset: number, bytes: number): Promise<Uint8Array>;
  createPipeline(request: PipelineRequest): Pipeline;
  dispatch(pipeline: Pipeline, dispatch: Dispatch<Memory>): void;
  finish(): Promise<void>;
  /** Starts a timer on the device's clock. The function returned stops it and gives milliseconds. */
  startTimer(): () => Promise<number>;
  /** Stops running and queued work, whose promises reject. No GPU API can do this. */
  abort?(): void;
  /** Waits for queued work, then releases all memory and pipelines. */
  close(): void;
}
