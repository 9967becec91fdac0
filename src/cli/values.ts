/** The VALUE of `--arg NAME=VALUE`. */
import { createCipheriv, createHash } from "node:crypto";
import type { ElementType, Layout } from "../index.js";
import { readBytes } from "./files.js";
import { decodeNpy, isNpy } from "./npy.js";
import { bytesFor, type Scalar, sizeOf, soleType, visitSlots, writeSlot } from "./scalars.js";
import { UsageError } from "./usage.js";

const FORMS = "a number, a comma list, @file.npy, @file.bin, zeros:N, iota:N or random:N";
const MAX_GENERATED = 2 ** 30;

const WORDS = new Map<string, Scalar>([
  ["true", 1n],
  ["false", 0n],
  ["nan", Number.NaN],
  ["inf", Number.POSITIVE_INFINITY],
  ["infinity", Number.POSITIVE_INFINITY],
  ["-inf", Number.NEGATIVE_INFINITY],
  ["-infinity", Number.NEGATIVE_INFINITY],
  ["-0", -0],
]);

function parseScalar(name: string, text: string): Scalar {
  const word = text.trim().toLowerCase();
  const [, sign, digits] = /^([-+]?)(0x[\da-f]+|\d+)$/.exec(word) ?? [];
  const integer = digits === undefined ? undefined : BigInt(digits) * (sign === "-" ? -1n : 1n);
  const isDecimal = /^[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?$/.test(word);
  const value = WORDS.get(word) ?? integer ?? (isDecimal ? Number(word) : undefined);
  if (value !== undefined) return value;
  throw new UsageError(`argument "${name}": "${text}" is not a number`, `a value is ${FORMS}`);
}

function checkFits(name: string, type: ElementType, value: Scalar): Scalar {
  if (type.startsWith("f")) return Number(value);
  const wrap = type.startsWith("i") ? BigInt.asIntN : BigInt.asUintN;
  const whole = typeof value === "bigint" || Number.isSafeInteger(value);
  if (whole && wrap(sizeOf(type) * 8, BigInt(value)) === BigInt(value)) return value;
  throw new UsageError(`argument "${name}" takes ${type} values, and ${value} is not one`);
}

type Generator = (type: ElementType, index: number) => Scalar;

/** Floats from 0 up to 1, and integers over their whole range. The name alone seeds it. */
function randomGenerator(name: string): Generator {
  const key = createHash("sha256").update(name).digest();
  const stream = createCipheriv("aes-256-ctr", key, Buffer.alloc(16));
  const zeros = Buffer.alloc(65_536);
  let block = zeros;
  return (type, index): Scalar => {
    const at = (index * 8) % zeros.length;
    if (at === 0) block = stream.update(zeros);
    if (type === "i64" || type === "u64") return block.readBigUInt64LE(at);
    const word = block.readUInt32LE(at);
    if (type === "f16") return (word >>> 21) / 2 ** 11;
    return type.startsWith("f") ? (word >>> 8) / 2 ** 24 : word;
  };
}

function generatorOf(name: string, text: string): { count: number; generate?: Generator } {
  const [, kind, digits] = /^(zeros|iota|random):(.*)$/.exec(text) ?? [];
  if (digits === undefined) {
    const values = text.split(",").map((part) => parseScalar(name, part));
    return { count: values.length, generate: (type, at) => checkFits(name, type, values[at]!) };
  }
  const count = Number(digits);
  if (!/^\d+$/.test(digits) || count > MAX_GENERATED) {
    throw new UsageError(`argument "${name}": ${kind} takes a count from 0 to ${MAX_GENERATED}`);
  }
  if (kind === "zeros") return { count };
  return { count, generate: kind === "iota" ? (_type, index) => index : randomGenerator(name) };
}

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

/** The bytes of a buffer with this layout. */
export async function bufferValue(name: string, text: string, layout: Layout): Promise<Uint8Array> {
  if (text.startsWith("@")) return readFileValue(name, text.slice(1), layout);
  const { count, generate } = generatorOf(name, text);
  const bytes = new Uint8Array(bytesFor(layout, count));
  const view = new DataView(bytes.buffer);
  let index = 0;
  visitSlots(layout, (slot) => {
    if (!generate || index === count) return false;
    writeSlot(view, slot, generate(slot.type, index++));
    return true;
  });
  return bytes;
}

/** What `device.run` takes for push constants with this layout. It checks how many there are. */
export async function pushValue(name: string, text: string, layout: Layout): Promise<unknown> {
  if (text.startsWith("@")) return readFileValue(name, text.slice(1), layout);
  const { count, generate = (): Scalar => 0 } = generatorOf(name, text);
  const values: Scalar[] = [];
  visitSlots(layout, ({ type }) => {
    if (values.length === count || values.length > layout.size) return false;
    values.push(generate(type, values.length));
    return true;
  });
  return layout.kind === "scalar" && count === 1 ? values[0] : values;
}
