import { HeddleError } from "../ir/error.js";
import type { Driver } from "./driver.js";

/** The part of a device that its buffers hold on to: the driver, for as long as it is open. */
export class Memories {
  #driver: Driver | undefined;
  readonly #garbage = new FinalizationRegistry((memory) => {
    try {
      this.#driver?.free(memory);
    } catch (error) {
      // A lost device reports itself on its next use; here nobody could catch it.
      if (!(error instanceof HeddleError)) throw error;
    }
  });

  constructor(driver: Driver) {
    this.#driver = driver;
  }

  get driver(): Driver {
    if (!this.#driver) throw new HeddleError("device", "the device has been closed");
    return this.#driver;
  }

  freeWhenGarbage(owner: object, memory: unknown): void {
    this.#garbage.register(owner, memory, owner);
  }

  free(owner: object, memory: unknown): void {
    this.#garbage.unregister(owner);
    this.#driver?.free(memory);
  }

  close(): void {
    const driver = this.#driver;
    this.#driver = undefined;
    driver?.close();
  }
}
