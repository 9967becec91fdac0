/**
 * Assembles what `glslang -H` prints: `id: type Opcode operands`. Every number there is one word,
 * and text in parentheses after it is only a hint.
 */
import { LINE_BREAK, type Location, type Source } from "../../ir/location.js";
import { stringWords } from "../../spirv/encode.js";
import { Dim, ImageFormat, Op } from "../../spirv/enums.generated.js";
import {
  ExpectedOperands,
  enumOf,
  isMask,
  type Names,
  type Signature,
  signatureOf,
  valueNamed,
} from "../../spirv/grammar.js";
import { invalid } from "../common/errors.js";
import { AssembledModule, quote } from "./assembled.js";
import type { SpirvInput } from "./input.js";

export const GLSLANG_HEADER = /^[ \t]*\/\/ Module Version ([\da-f]{1,8})[ \t]*$/m;
const BOUND = /^\s*\/\/ Id's are bound by (\d{1,9})/;
/** A hint holds a name, which may be mangled and have unbalanced parentheses: `9(f(vf3;)`. */
const NUMBER = /(\d{1,10})(?:\(\S{0,1024}?\))?(?:[:,]|(?=\s|$))/y;
const WORD = /\S+/y;
const SPACE = /\s*/y;
/** The lines that continue OpSwitch and OpGroupMemberDecorate. */
const CONTINUATION = /^\s*(case|Type) \d/;
const FILLERS = new Set(["case", "Type", "member"]);

/** Names that glslang prints with spaces. */
const SPACED_NAMES = /FP Rounding Mode|FP Fast Math Mode|Linkage Attributes/y;

interface Token extends Location {
  readonly value: number | string;
  readonly isString: boolean;
}

export function assembleGlslang(source: Source, text: string): SpirvInput[] {
  const lines = text.split(LINE_BREAK);
  const modules: SpirvInput[] = [];
  for (let at = 0; at < lines.length; at++) {
    if (GLSLANG_HEADER.test(lines[at]!)) modules.push(new Listing(source, lines, at).assemble());
  }
  if (modules.length === 0) {
    const location = { source, line: 1, column: 1 };
    throw invalid('glslang\'s disassembly starts with a "// Module Version" line', location);
  }
  return modules;
}

/** glslang adds or drops vendor suffixes, and starts some names with that of their enum. */
function lookUp(names: Names, kind: string, word: string): number | undefined {
  const name = word.startsWith(kind) ? word.slice(kind.length) : word;
  const stem = name.replace(/(KHR|EXT|NV)$/, "");
  for (const candidate of [word, name, stem, `${stem}KHR`, `${stem}EXT`, `${stem}NV`]) {
    const value = valueNamed(names, candidate);
    if (value !== undefined) return value;
  }
  return undefined;
}

function matchAt(pattern: RegExp, line: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(line);
}

function startsInstruction(line: string): boolean {
  const name = /^\s*(?:\d\S*\s+){0,2}([A-Z]\w*)/.exec(line)?.[1];
  return name !== undefined && valueNamed(Op, name) !== undefined;
}

class Listing {
  private readonly output: AssembledModule;

  constructor(
    private readonly source: Source,
    private readonly lines: readonly string[],
    private row: number,
  ) {
    this.output = new AssembledModule({ source, line: row + 1, column: 1 });
  }

  assemble(): SpirvInput {
    const { lines } = this;
    const version = Number.parseInt(GLSLANG_HEADER.exec(lines[this.row++]!)![1]!, 16);
    // The comment that states the bound may have been trimmed or retyped.
    let bound = 0xffffffff;
    for (; this.row < lines.length && !this.atNextModule(); this.row++) {
      const line = lines[this.row]!;
      if (/^\s*(\/\/|$)/.test(line)) {
        bound = Number(BOUND.exec(line)?.[1] ?? bound);
        continue;
      }
      const tokens: Token[] = [];
      this.tokenize(tokens);
      while (CONTINUATION.test(lines[this.row + 1] ?? "")) {
        this.row++;
        this.tokenize(tokens);
      }
      this.instruction(tokens);
    }
    return this.output.finish(version, bound);
  }

  /** A file's name may come before the header. */
  private atNextModule(): boolean {
    const line = this.lines[this.row]!;
    if (GLSLANG_HEADER.test(line)) return true;
    return GLSLANG_HEADER.test(this.lines[this.row + 1] ?? "") && !startsInstruction(line);
  }

  private tokenize(tokens: Token[]): void {
    for (let at = 0; ; ) {
      const line = this.lines[this.row]!;
      at += matchAt(SPACE, line, at)![0].length;
      if (at >= line.length) return;
      const place = { source: this.source, line: this.row + 1, column: at + 1 };
      if (line[at] === '"') {
        const isLast = tokens[0]?.value !== "EntryPoint";
        const { text, end } = this.string(place, isLast);
        tokens.push({ ...place, value: text, isString: true });
        at = end;
        continue;
      }
      const number = matchAt(NUMBER, line, at);
      const word = (number ?? matchAt(SPACED_NAMES, line, at) ?? matchAt(WORD, line, at))![0];
      const value = number === null ? word.replaceAll(" ", "") : Number(number[1]);
      if (typeof value === "number" && value >= 2 ** 32) {
        throw invalid(`${value} does not fit in a word`, place);
      }
      if (tokens.length === 0 || !FILLERS.has(word)) {
        tokens.push({ ...place, length: word.length, value, isString: false });
      }
      at += word.length;
    }
  }

  /**
   * Nothing is escaped, so a string that is an instruction's last operand ends only at a quote
   * that ends a line and is followed by an instruction.
   */
  private string(start: Location, isLast: boolean): { text: string; end: number } {
    const { lines } = this;
    let rest = lines[this.row]!.slice(start.column);
    if (!isLast && rest.includes('"')) {
      const text = rest.slice(0, rest.indexOf('"'));
      return { text, end: start.column + text.length + 1 };
    }
    const parts: string[] = [];
    while (!rest.trimEnd().endsWith('"') || !this.instructionFollows()) {
      parts.push(rest);
      if (++this.row >= lines.length) throw invalid("this string has no closing quote", start);
      rest = lines[this.row]!;
    }
    parts.push(rest.trimEnd().slice(0, -1));
    return { text: parts.join("\n"), end: lines[this.row]!.length };
  }

  private instructionFollows(): boolean {
    let next = this.row + 1;
    while (this.lines[next]?.trim() === "") next++;
    return next >= this.lines.length || startsInstruction(this.lines[next]!);
  }

  private instruction(tokens: readonly Token[]): void {
    const position = tokens.findIndex(({ value }) => typeof value === "string");
    const name = tokens[position];
    if (name === undefined) throw invalid("expected an opcode on this line", tokens[0]!);
    const opcode = lookUp(Op, "Op", String(name.value));
    if (opcode === undefined) throw invalid(`unknown opcode ${quote(String(name.value))}`, name);
    const signature = signatureOf(opcode)!;
    const ids = Number(signature.hasResult) + Number(signature.hasType);
    if (position !== ids) {
      const wanted = ["nothing", "a result id", "a result id and a type"][ids];
      throw invalid(`${name.value} must have ${wanted} before it`, name);
    }
    const rest = tokens.slice(position + 1);
    // glslang prints "Bad" for a capability that it has no name for. Its uses speak for it.
    if (opcode === Op.Capability && rest[0]?.value === "Bad") return;
    const head = tokens.slice(0, position).map(({ value }) => Number(value));
    const operands = opcode === Op.TypeImage ? imageWords(rest) : operandWords(signature, rest);
    this.output.add(opcode, head.reverse().concat(operands), name);
  }
}

function operandWords(signature: Signature, tokens: readonly Token[]): number[] {
  const words: number[] = [];
  const expected = new ExpectedOperands(signature);
  for (let at = 0; at < tokens.length; ) {
    const token = tokens[at++]!;
    const kind = expected.next() ?? "";
    if (token.isString) {
      for (const word of stringWords(String(token.value))) words.push(word);
      continue;
    }
    let value = wordOf(token, kind);
    // The names of a mask's bits stand side by side.
    while (isMask(kind) && typeof tokens[at]?.value === "string")
      value |= wordOf(tokens[at++]!, kind);
    words.push(value >>> 0);
    expected.afterEnum(kind, value);
  }
  return words;
}

function wordOf(token: Token, kind: string): number {
  if (typeof token.value === "number") return token.value;
  const names = enumOf(kind);
  const value = names && lookUp(names, kind, token.value);
  if (value !== undefined) return value;
  const wanted = names === undefined ? "a number" : `a value of ${kind}`;
  throw invalid(`expected ${wanted}, found ${quote(token.value)}`, token);
}

/** OpTypeImage is printed as prose: `6(float) 2D array nonsampled format:Rgba32f`. */
function imageWords(tokens: readonly Token[]): number[] {
  const words = tokens.map(({ value }) => String(value));
  const flags = ["depth", "array", "multi-sampled"].map((flag) => Number(words.includes(flag)));
  const sampled = ["runtime", "sampled", "nonsampled"].findIndex((use) => words.includes(use));
  const format = words.find((word) => word.startsWith("format:"))?.slice("format:".length);
  return [
    Number(words[0]),
    valueNamed(Dim, words[1] ?? "") ?? 0,
    ...flags,
    Math.max(sampled, 0),
    valueNamed(ImageFormat, format ?? "") ?? 0,
  ];
}
