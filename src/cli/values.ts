/** The VALUE of `--arg NAME=VALUE`, which may also name a file. */
import type { Layout } from "../index.js";
import { parseBuffer, parseConstant } from "../values/parse.js";
import { soleType } from "../values/scalars.js";
import { readBytes } from "./files.js";
import { decodeNpy, isNpy } from "./npy.js";
import { UsageError } from "./usage.js";

async function readFileValue(name: string, path: string, layout: Layout): Promise<Uint8Array> {
  const file = await readBytes(path);
  if (!isNpy(path)) return file;
  const { type, bytes } = decodeNpy(path, file);
  const wanted = soleType(layout) ?? type;
  const asUnsigned = (known: string): string => known.replace("i", "u");
  if (type === "u8" || asUnsigned(type) === asUnsigned(wanted)) return bytes;
  const hint = "convert it with astype, or give its raw bytes in a .bin file";
  throw new UsageError(`argument "${name}" holds ${wanted}, but ${path} holds ${type}`, hint);
}

export async function bufferValue(name: string, text: string, layout: Layout): Promise<Uint8Array> {
  if (text.startsWith("@")) return readFileValue(name, text.slice(1), layout);
  return parseBuffer(name, text, layout);
}

export async function pushValue(name: string, text: string, layout: Layout): Promise<unknown> {
  if (text.startsWith("@")) return readFileValue(name, text.slice(1), layout);
  return parseConstant(name, text, layout);
}
