/** A sketch in the browser's storage, and in a link. Each form carries its version. */
import { BLANK, LANGUAGES, MOST_SOURCE_BYTES, type Sketch } from "../common/sketch.js";

const VERSION = 1;
/** With the version in the key, no release overwrites what a later one has saved. */
const STORAGE_KEY = `heddle-playground.v${VERSION}`;
/** `previous` is the visitor's last own work that another sketch has replaced. */
const KEYS = { current: STORAGE_KEY, previous: `${STORAGE_KEY}.previous` };
type Slot = keyof typeof KEYS;
const LINK = /^#v(\d+)\.(.*)$/s;

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function isTextRecord(value: unknown): boolean {
  return isRecord(value) && Object.values(value).every((item) => typeof item === "string");
}

function sketchOf(given: unknown): Sketch {
  if (!isRecord(given)) throw new Error("it holds no kernel");
  const fields = Object.entries({ ...BLANK, trusted: false }).map(([name, usual]) => {
    const value = given[name] ?? usual;
    const fits = typeof usual === "object" ? isTextRecord(value) : typeof value === typeof usual;
    if (!fits) throw new Error(`its ${name} is malformed`);
    return [name, value];
  });
  const sketch = Object.fromEntries(fields) as Sketch;
  if (!Object.hasOwn(LANGUAGES, sketch.language)) throw new Error("its format is unknown");
  return sketch;
}

/** Gives nothing where storage is empty, damaged or forbidden. */
export function loadSaved(slot: Slot): Sketch | undefined {
  try {
    return sketchOf(JSON.parse(localStorage.getItem(KEYS[slot]) ?? ""));
  } catch {
    return undefined;
  }
}

/** False where storage is full or forbidden. */
export function save(slot: Slot, sketch: Sketch): boolean {
  try {
    localStorage.setItem(KEYS[slot], JSON.stringify(sketch));
    return true;
  } catch {
    return false;
  }
}

/** The sketch goes in the fragment, which a browser sends to no server. */
export async function linkTo(sketch: Sketch): Promise<string> {
  const json = new Blob([JSON.stringify({ ...sketch, trusted: undefined })]);
  const deflated = json.stream().pipeThrough(new CompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(deflated).arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  const urlSafe = base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  return new URL(`#v${VERSION}.${urlSafe}`, location.href).href;
}

async function inflate(urlSafe: string): Promise<string> {
  const binary = atob(urlSafe.replaceAll("-", "+").replaceAll("_", "/"));
  let total = 0;
  const limit = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller): void {
      total += chunk.length;
      if (total > 2 * MOST_SOURCE_BYTES) controller.error(new RangeError());
      else controller.enqueue(chunk);
    },
  });
  const deflated = new Blob([Uint8Array.from(binary, (letter) => letter.charCodeAt(0))]).stream();
  const inflated = deflated.pipeThrough(new DecompressionStream("deflate")).pipeThrough(limit);
  return new Response(inflated).text();
}

/** Whatever a link says of itself, it is not trusted. Throws why a link cannot be read. */
export async function readLink(fragment: string): Promise<Sketch | undefined> {
  const [, version, payload] = LINK.exec(fragment) ?? [];
  if (payload === undefined) return undefined;
  if (Number(version) !== VERSION) throw new Error("it is from a later version of the playground");
  const given: unknown = await inflate(payload)
    .then(JSON.parse)
    .catch(() => {
      throw new Error("it is cut short, damaged or too large");
    });
  return { ...sketchOf(given), trusted: false };
}
