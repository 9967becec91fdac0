import { problemOf, type Tab, type Translation } from "../common/messages.js";
import type { Sketch } from "../common/sketch.js";
import { Background, Stopped } from "./background.js";

/** After this long, a translation that a newer one has overtaken is cut short. */
const OVERTAKEN_MILLISECONDS = 1500;
const MOST_SECONDS = 20;

/** Translates as the visitor types. A half-typed module may well loop for ever. */
export class Translator {
  private readonly worker = new Background();
  private running: Promise<unknown> | undefined;
  private latest = 0;

  /** Resolves to nothing if a later call has overtaken this one. */
  async translate(sketch: Sketch, tab: Tab): Promise<Translation | undefined> {
    const turn = ++this.latest;
    if (this.running) await this.within(OVERTAKEN_MILLISECONDS, this.running, new Stopped());
    if (turn !== this.latest) return undefined;
    const tooSlow = new Error(`compiling was stopped after ${MOST_SECONDS} seconds`);
    const translation = this.worker.call("translate", sketch, tab).catch((error): Translation => {
      return { problem: problemOf(error) };
    });
    this.running = translation;
    const result = await this.within(MOST_SECONDS * 1000, translation, tooSlow);
    return turn === this.latest ? result : undefined;
  }

  /** Whatever is under way will resolve to nothing. */
  forget(): void {
    this.latest++;
  }

  private within<T>(milliseconds: number, work: Promise<T>, reason: Error): Promise<T> {
    const timer = setTimeout(() => this.worker.stop(reason), milliseconds);
    return work.finally(() => clearTimeout(timer));
  }
}
