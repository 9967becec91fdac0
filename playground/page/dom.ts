/** Strings only ever become text nodes and attribute values. Nothing in the page parses HTML. */

export type Child = Node | string;

export function byId<Kind extends HTMLElement = HTMLElement>(id: string): Kind {
  return document.getElementById(id) as Kind;
}

export function html<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]>,
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export function svg(
  tag: string,
  attributes: Record<string, string | number>,
  ...children: Child[]
): SVGElement {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, `${value}`);
  element.append(...children);
  return element;
}

export function button(label: string, onclick: () => void): HTMLButtonElement {
  return html("button", { type: "button", onclick }, label);
}

export function table(head: readonly string[], rows: readonly Child[][]): HTMLTableElement {
  const body = rows.map(([first, ...cells]) => {
    const heading = html("th", { scope: "row" }, first!);
    return html("tr", {}, heading, ...cells.map((cell) => html("td", {}, cell)));
  });
  const headings = head.map((label) => html("th", { scope: "col" }, label));
  return html(
    "table",
    {},
    html("thead", {}, html("tr", {}, ...headings)),
    html("tbody", {}, ...body),
  );
}

export function count(amount: number, noun: string): string {
  return `${amount.toLocaleString("en")} ${noun}${amount === 1 ? "" : "s"}`;
}

export function rounded(value: number): string {
  return value.toLocaleString("en", { maximumSignificantDigits: 3 });
}

/** A row of buttons of which one is chosen. */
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
    this.choose(chosen);
  }

  choose(key: Key): void {
    this.chosen = key;
    for (const [own, tab] of this.buttons) tab.ariaSelected = `${own === key}`;
  }
}
