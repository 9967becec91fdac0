import { button } from "./dom.js";

/** A row of buttons of which one is chosen. Tab stops at that one, and the arrow keys choose. */
export class Tabs<Key extends string> {
  private readonly buttons = new Map<Key, HTMLButtonElement>();

  constructor(
    parent: HTMLElement,
    labels: Readonly<Record<Key, string>>,
    public chosen: Key,
    onChoose: (key: Key) => void,
  ) {
    for (const key of Object.keys(labels) as Key[]) {
      const tab = button(labels[key], () => {
        this.choose(key);
        onChoose(key);
      });
      tab.role = "tab";
      this.buttons.set(key, parent.appendChild(tab));
    }
    parent.onkeydown = (event) => this.moveBy(event);
    this.choose(chosen);
  }

  choose(key: Key): void {
    this.chosen = key;
    for (const [own, tab] of this.buttons) {
      tab.ariaSelected = `${own === key}`;
      tab.tabIndex = own === key ? 0 : -1;
    }
  }

  private moveBy(event: KeyboardEvent): void {
    const tabs = [...this.buttons.values()];
    const at = tabs.indexOf(event.target as HTMLButtonElement);
    const to = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: -1 }[event.key];
    if (to === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    const tab = tabs.at(to % tabs.length)!;
    tab.focus();
    tab.click();
  }
}
