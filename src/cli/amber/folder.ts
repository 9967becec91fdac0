import { readFileSync, realpathSync, statSync } from "node:fs";
import { dirname, isAbsolute, relative, resolve, sep } from "node:path";
import { MAX_BUFFER_BYTES } from "./data.js";

function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return !isAbsolute(way) && way.split(sep)[0] !== "..";
}

/**
 * The bytes of a file in or below the script's folder, or undefined. A script may come from
 * anyone, so neither `..` nor a link takes it further.
 */
export function readBeside(script: string, path: string): Uint8Array | undefined {
  try {
    const folder = realpathSync(dirname(script));
    const real = realpathSync(resolve(folder, path));
    if (!isInside(folder, real)) return undefined;
    const found = statSync(real);
    return found.isFile() && found.size <= MAX_BUFFER_BYTES ? readFileSync(real) : undefined;
  } catch {
    return undefined;
  }
}

/** PowerShell saves text as UTF-16, with a byte order mark. */
export function decodeText(bytes: Uint8Array): string {
  const mark = ((bytes[0] ?? 0) << 8) | (bytes[1] ?? 0);
  const encoding = mark === 0xfffe ? "utf-16le" : mark === 0xfeff ? "utf-16be" : "utf-8";
  return new TextDecoder(encoding).decode(bytes);
}
