import type { Thread, ThreadListener } from "./thread.js";

// The project compiles without the DOM's types.
declare const crossOriginIsolated: boolean;
declare const navigator: { readonly hardwareConcurrency: number };
declare class Worker {
  constructor(url: string);
  onmessage: (event: { data: unknown }) => void;
  onerror: (event: unknown) => void;
  postMessage(message: unknown): void;
  terminate(): void;
}

/** 0 where threads cannot share memory. */
export function availableThreads(): number {
  return typeof crossOriginIsolated === "boolean" && crossOriginIsolated
    ? navigator.hardwareConcurrency
    : 0;
}

/** `source` is a function of the port to its parent. */
export function startThread(source: string, listener: ThreadListener): Thread {
  const url = URL.createObjectURL(new Blob([`(${source})(self)`], { type: "text/javascript" }));
  const worker = new Worker(url);
  worker.onmessage = ({ data }): void => listener.message(data);
  worker.onerror = listener.failure;
  return {
    post: (message: unknown): void => worker.postMessage(message),
    keepAlive(): void {},
    stop(): void {
      worker.terminate();
      URL.revokeObjectURL(url);
    },
  };
}
