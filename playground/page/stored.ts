/** A sketch in the browser's storage, and in a link. Each form carries its version. */
import { BLANK, LANGUAGES, MOST_SOURCE_BYTES, type Sketch } from "../common/sketch.js";

const VERSION = 1;
/** With the version in the key, no release overwrites what a later one has saved. */
const STORAGE_KEY = `heddle-playground.v${VERSION}`;
const LINK = /^#v(\d+)\.(.*)$/s;

function isTextRecord(value: unknown): boolean {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return false;
  return Object.values(value).every((item) => typeof item === "string");
}

function parseSketch(json: string): Sketch {
  const given = JSON.parse(json) as Record<string, unknown>;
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
export function loadSaved(): Sketch | undefined {
  try {
    return parseSketch(localStorage.getItem(STORAGE_KEY) ?? "");
  } catch {
    return undefined;
  }
}

/** False where storage is full or forbidden. */
export function save(sketch: Sketch): boolean {
  try {
    localStorage.setItem(STORAGE_KEY, JSON.stringify(sketch));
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
  const json = await inflate(payload).catch(() => {
    throw new Error("it is cut short, damaged or too large");
  });
  return { ...parseSketch(json), trusted: false };
}
