/** What the visitor is working on: a source, and how to read and launch it. */
import type { Format } from "heddle";

export type Language = "auto" | "typescript" | Exclude<Format, "spirv">;

export const LANGUAGES: Readonly<Record<Language, string>> = {
  auto: "Detect format",
  typescript: "TypeScript",
  wgsl: "WGSL",
  glsl: "GLSL",
  opencl: "OpenCL C",
  spvasm: "SPIR-V assembly",
  glslang: "glslang listing",
  moltenvk: "MoltenVK log",
  tir: "TVM TIR",
  "slang-ir": "Slang IR",
  ir: "Heddle IR",
};

/** Text is kept as it was typed. An empty field takes its default. */
export interface Sketch {
  readonly source: string;
  readonly language: Language;
  readonly entry: string;
  readonly defines: string;
  readonly types: string;
  readonly workgroupSize: string;
  readonly mergeNames: boolean;
  readonly threads: string;
  readonly spec: Readonly<Record<string, string>>;
  readonly args: Readonly<Record<string, string>>;
  /** False for text from a link, however it is edited, until the visitor agrees to run it. */
  readonly trusted: boolean;
}

export const MOST_SOURCE_BYTES = 4 * 2 ** 20;

export const BLANK: Sketch = {
  source: "",
  language: "auto",
  entry: "",
  defines: "",
  types: "",
  workgroupSize: "",
  mergeNames: false,
  threads: "",
  spec: {},
  args: {},
  trusted: true,
};

const SIGNS: readonly (readonly [Language, RegExp])[] = [
  ["typescript", /\bfrom\s*["']heddle["']/],
  ["glsl", /^[ \t]*#[ \t]*version\b/m],
  ["wgsl", /@compute\b/],
  ["tir", /\bPrimFunc\(/],
  ["opencl", /\b(__)?kernel\s+void\b|\bvoid\s+(__)?kernel\b/],
];

/** Enough to choose colours and to know a module. `load` itself tells the formats apart. */
export function likelyLanguage({ language, source }: Sketch): Language {
  if (language !== "auto") return language;
  return SIGNS.find(([, sign]) => sign.test(source))?.[0] ?? "auto";
}

/** Reading any other format runs nothing. A module is code, and must be run to find its kernels. */
export function needsConsent(sketch: Sketch): boolean {
  return !sketch.trusted && likelyLanguage(sketch) === "typescript";
}

/** A record's own entry: an argument may well be named `constructor`. */
export function textFor(record: Sketch["args"], name: string): string {
  return Object.hasOwn(record, name) ? record[name]! : "";
}
