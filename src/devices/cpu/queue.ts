/** Runs steps in order, each at once if nothing is ahead of it. */

interface Step {
  /** Returns a promise if it goes on in the background. */
  readonly run: () => unknown;
  /** What `cancel` does in place of `run`. */
  readonly cancel?: ((error: unknown) => void) | undefined;
}

export class Queue {
  private steps: Step[] = [];
  private head = 0;
  private busy = false;
  /** Goes to the next caller who waits. */
  private failure: { error: unknown } | undefined;

  get idle(): boolean {
    return !this.busy;
  }

  /** Work that `cancel` drops. */
  push(run: () => unknown): void {
    this.add({ run, cancel: (): void => {} });
  }

  /** Housekeeping, which `cancel` leaves in the queue. */
  always(run: () => void): void {
    this.add({ run });
  }

  /** Resolves to what `compute` gives after all the work so far. */
  result<T>(compute: () => T): Promise<T> {
    return new Promise<T>((resolve, reject) => {
      const run = (): void => {
        const { failure } = this;
        this.failure = undefined;
        try {
          if (failure) throw failure.error;
          resolve(compute());
        } catch (error) {
          reject(error);
        }
      };
      this.add({ run, cancel: reject });
    });
  }

  /** Drops the steps that have not started, and rejects their promises. */
  cancel(error: unknown): void {
    const waiting = this.steps.splice(this.head);
    for (const step of waiting) {
      if (step.cancel) step.cancel(error);
      else this.steps.push(step);
    }
  }

  private add(step: Step): void {
    this.steps.push(step);
    if (!this.busy) void this.drain();
  }

  private async drain(): Promise<void> {
    this.busy = true;
    while (this.head < this.steps.length) {
      const { run } = this.steps[this.head++]!;
      if (this.head * 2 > this.steps.length) {
        [this.steps, this.head] = [this.steps.slice(this.head), 0];
      }
      try {
        const outcome = run();
        if (outcome instanceof Promise) await outcome;
      } catch (error) {
        this.failure ??= { error };
      }
    }
    this.busy = false;
  }
}
