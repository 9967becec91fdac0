/** Holds the sketch, and decides where its changes are kept. */
import { problemOf } from "../common/messages.js";
import type { Sketch } from "../common/sketch.js";
import { button } from "./dom.js";
import { EXAMPLES, exampleOf } from "./examples.js";
import { dismissNotice, notify, withdrawOffers } from "./notice.js";
import { linkTo, loadSaved, readLink, save } from "./stored.js";

/** Browsers limit how often a page may change its address. */
const LINK_DELAY_MILLISECONDS = 400;

function isOwnWork({ source }: Sketch): boolean {
  return source.trim() !== "" && EXAMPLES.every(({ sketch }) => sketch.source !== source);
}

export class Session {
  private own: Sketch = loadSaved("current") ?? EXAMPLES[0]!.sketch;
  /** A sketch from a link. It lives in the address, and never in the visitor's storage. */
  private shared: Sketch | undefined;
  private linkTimer: ReturnType<typeof setTimeout> | undefined;
  /** The visitor's last own work that another sketch has replaced. */
  previous: Sketch | undefined = loadSaved("previous");
  /** False while the browser refuses to keep the visitor's sketch. */
  isSaved = true;

  /** `onReplace` is told when another sketch takes this one's place. */
  constructor(private readonly onReplace: () => void) {}

  get sketch(): Sketch {
    return this.shared ?? this.own;
  }

  get visiting(): boolean {
    return this.shared !== undefined;
  }

  async followAddress(): Promise<void> {
    clearTimeout(this.linkTimer);
    withdrawOffers();
    this.shared = await readLink(location.hash).catch((error) => {
      notify(`This link cannot be opened: ${problemOf(error).message}.`);
      return undefined;
    });
    this.onReplace();
  }

  edit(changes: Partial<Sketch>): void {
    withdrawOffers();
    if (!this.shared) {
      this.setOwn({ ...this.own, ...changes });
      return;
    }
    const shared = { ...this.shared, ...changes };
    this.shared = shared;
    clearTimeout(this.linkTimer);
    this.linkTimer = setTimeout(async () => {
      const link = await linkTo(shared);
      if (this.shared === shared) history.replaceState(null, "", link);
    }, LINK_DELAY_MILLISECONDS);
  }

  /** Makes a sketch the visitor's own, and offers back the work that it replaces. */
  adopt(sketch: Sketch, remark = ""): void {
    const replaced = this.own;
    this.setOwn(sketch);
    if (isOwnWork(replaced)) {
      this.previous = replaced;
      save("previous", replaced);
    }
    this.leaveLink();
    if (replaced.source.trim() !== "" && !exampleOf(replaced)) {
      const undo = button("Undo", () => this.adopt(replaced));
      notify(`${remark} Your previous kernel was replaced.`.trim(), undo);
    } else if (remark) notify(remark);
    else dismissNotice();
  }

  leaveLink(): void {
    // Going back in the browser's history then finds the link again.
    if (this.shared) history.pushState(null, "", location.pathname + location.search);
    this.shared = undefined;
    this.onReplace();
  }

  private setOwn(sketch: Sketch): void {
    this.own = sketch;
    this.isSaved = save("current", sketch);
  }
}
