import { button, byId, type Child, html } from "./dom.js";

const notice = byId("notice");
const SHOWN_MILLISECONDS = 6000;
let timer: ReturnType<typeof setTimeout> | undefined;

export function dismissNotice(): void {
  notice.hidden = true;
}

/** A notice that offers something stays until it is dismissed. */
export function notify(text: string, ...offers: Child[]): void {
  const close = Object.assign(button("×", dismissNotice), { ariaLabel: "Dismiss" });
  notice.replaceChildren(html("p", {}, text), ...offers, close);
  notice.hidden = false;
  clearTimeout(timer);
  if (offers.length === 0) timer = setTimeout(dismissNotice, SHOWN_MILLISECONDS);
}

export async function copy(text: string, what: string, ...offers: Child[]): Promise<void> {
  try {
    await navigator.clipboard.writeText(text);
    notify(`Copied ${what}.`, ...offers);
  } catch {
    notify(`Select ${what} to copy it: the browser keeps this page from the clipboard.`, ...offers);
  }
}
