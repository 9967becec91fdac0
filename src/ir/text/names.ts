/**
 * Names in the IR text. After its sigil, a name is a number where the source gave none; otherwise
 * it is the source's name, quoted unless it is a plain word, and then `.N` if it is not the first.
 */

export const FORMAT_NAME = "heddle-ir";
export const FORMAT_VERSION = 1;
export const VERSION_LINE = `${FORMAT_NAME} ${FORMAT_VERSION}`;

export function quoteName(name: string): string {
  return /^[A-Za-z_]\w*$/.test(name) ? name : JSON.stringify(name);
}

export class Names<Thing> {
  private readonly given = new Map<Thing, string>();
  private readonly counts = new Map<string | undefined, number>();

  constructor(private readonly sigil: string) {}

  has(thing: Thing): boolean {
    return this.given.has(thing);
  }

  of(thing: Thing, wish: string | undefined): string {
    const known = this.given.get(thing);
    if (known) return known;
    const base = wish || undefined;
    const count = this.counts.get(base) ?? 0;
    this.counts.set(base, count + 1);
    const suffix = count > 0 ? `.${count}` : "";
    const name = this.sigil + (base === undefined ? count : quoteName(base) + suffix);
    this.given.set(thing, name);
    return name;
  }
}
