/** What the device uses of the `WebAssembly` global, whose types come only with the DOM's. */

export interface WasmMemory {
  readonly buffer: ArrayBufferLike;
  grow(pages: number): number;
}

export type WasmModule = object;

interface Engine {
  Memory: new (limits: { initial: number; maximum: number; shared: boolean }) => WasmMemory;
  Module: new (code: Uint8Array) => WasmModule;
  Instance: new (module: WasmModule, imports: object) => { exports: Record<string, unknown> };
}

/** Undefined in an engine that may not generate code. */
export const engine = (globalThis as unknown as { WebAssembly: Engine }).WebAssembly;
