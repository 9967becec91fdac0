import { button, byId, type Child, html } from "./dom.js";

const notice = byId("notice");
const SHOWN_MILLISECONDS = 6000;
let timer: ReturnType<typeof setTimeout> | undefined;
let hasOffers = false;

export function dismissNotice(): void {
  notice.hidden = true;
}

/** An offer is about the sketch as it was, so it goes when that changes. */
export function withdrawOffers(): void {
  if (hasOffers) dismissNotice();
}

/** A notice that offers something stays until it is dismissed or withdrawn. */
export function notify(text: string, ...offers: Child[]): void {
  const close = Object.assign(button("×", dismissNotice), { ariaLabel: "Dismiss" });
  notice.replaceChildren(html("p", {}, text), ...offers, close);
  notice.hidden = false;
  clearTimeout(timer);
  hasOffers = offers.length > 0;
  if (!hasOffers) timer = setTimeout(dismissNotice, SHOWN_MILLISECONDS);
}

export async function copy(text: string, what: string, ...offers: Child[]): Promise<void> {
  try {
    await navigator.clipboard.writeText(text);
    notify(`Copied ${what}.`, ...offers);
  } catch {
    notify(`Select ${what} to copy it: the browser keeps this page from the clipboard.`, ...offers);
  }
}
