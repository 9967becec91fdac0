import { HeddleError } from "../ir/error.js";
import { checkLimit } from "../ir/limits.js";
import { isIrText } from "../ir/text/parse.js";
import { readIr } from "../read/ir.js";
import { detectSpirvFormat, readSpirv } from "../read/spirv/index.js";
import { Kernel } from "./kernel.js";

const FORMATS = ["spirv", "spvasm", "glslang", "moltenvk", "ir"] as const;
export type Format = (typeof FORMATS)[number];

const EXTENSIONS: Readonly<Record<string, Format>> = { spv: "spirv", spvasm: "spvasm", ir: "ir" };

export interface LoadOptions {
  /** The file's name, for messages. Its extension gives the format if the content does not. */
  readonly name?: string | undefined;
  readonly from?: Format | undefined;
  /** The default is "main", or else the first. */
  readonly entry?: string | undefined;
  /** Values for spec constants, by id or by name. */
  readonly spec?: Readonly<Record<string, number | bigint | boolean | string>> | undefined;
}

/** Reads a kernel from another toolchain. */
export function load(
  source: string | ArrayBuffer | ArrayBufferView,
  options: LoadOptions = {},
): Kernel {
  const { name = "kernel", entry, spec } = options;
  const input = normalize(source);
  checkLimit("inputBytes", input.length);
  const format = options.from ?? detectFormat(input, name);
  if (!FORMATS.includes(format)) {
    const hint = `the formats are ${FORMATS.join(", ")}`;
    throw new HeddleError("argument", `there is no format "${format}"`, { hint });
  }
  if (format !== "ir") {
    const { module, entryPoints } = readSpirv(input, { name, format, entry, spec });
    return new Kernel(module, entryPoints);
  }
  const kernel = new Kernel(readIr(textOf(input), name, spec));
  if (entry === undefined || entry === kernel.name) return kernel;
  const hint = `its entry point is ${kernel.name}`;
  throw new HeddleError("argument", `${name} has no entry point "${entry}"`, { hint });
}

/** Text that a byte order mark shows to be UTF-16, as PowerShell saves it, is decoded here. */
function normalize(source: string | ArrayBuffer | ArrayBufferView): string | Uint8Array {
  if (typeof source === "string") return source;
  if (source instanceof ArrayBuffer) return normalize(new Uint8Array(source));
  if (!ArrayBuffer.isView(source)) {
    throw new HeddleError("argument", "load() takes a kernel's text or bytes");
  }
  const bytes = new Uint8Array(source.buffer, source.byteOffset, source.byteLength);
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return new TextDecoder("utf-16le").decode(bytes);
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return new TextDecoder("utf-16be").decode(bytes);
  return bytes;
}

function textOf(input: string | Uint8Array): string {
  return typeof input === "string" ? input : new TextDecoder().decode(input);
}

function detectFormat(input: string | Uint8Array, name: string): Format {
  if (isIrText(textOf(input.slice(0, 65_536)))) return "ir";
  const extension = name.slice(name.lastIndexOf(".") + 1).toLowerCase();
  const named = Object.hasOwn(EXTENSIONS, extension) ? EXTENSIONS[extension] : undefined;
  const format = detectSpirvFormat(input) ?? named;
  if (format) return format;
  if (input.length === 0) throw new HeddleError("invalid", `${name} is empty`);
  throw new HeddleError("unsupported", `${name} is in no format that Heddle knows`, {
    hint: `name one with "from" (--from): ${FORMATS.join(", ")}`,
  });
}
