/** What `threads.node.ts` and `threads.browser.ts` each provide for their platform. */

export interface Thread {
  post(message: unknown): void;
  /** Whether the process should wait for this thread. */
  keepAlive(alive: boolean): void;
  stop(): void;
}

export interface ThreadListener {
  message(message: unknown): void;
  /** The thread is gone. */
  failure(cause: unknown): void;
}
