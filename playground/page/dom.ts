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

/** A `disabled` button would drop the keyboard's focus. This one's handler must ignore it instead. */
export function setEnabled(control: HTMLElement, isEnabled: boolean): void {
  control.ariaDisabled = `${!isEnabled}`;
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
  const size = Math.abs(value);
  const notation = size >= 1e12 || (size > 0 && size < 1e-4) ? "scientific" : "standard";
  return value.toLocaleString("en", { notation, maximumSignificantDigits: 3 });
}
