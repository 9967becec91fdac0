/** The WebAssembly binary format. */
import { HeddleError } from "../../ir/error.js";
import {
  type Code,
  type Label,
  type Register,
  type Token,
  unsigned,
  type ValueType,
} from "./code.js";

export interface Signature {
  readonly parameters: readonly ValueType[];
  readonly results: readonly ValueType[];
}

export interface ImportedFunction extends Signature {
  readonly from: string;
  readonly name: string;
}

/** Returns an i32. */
export interface DefinedFunction {
  readonly name: string;
  readonly parameters: readonly Register[];
  readonly code: Code;
}

const TYPE_CODES = { i32: 0x7f, i64: 0x7e, f32: 0x7d, f64: 0x7c, v128: 0x7b };
const OPCODES = {
  block: 2,
  loop: 3,
  if: 4,
  end: 0x0b,
  br: 0x0c,
  br_if: 0x0d,
  get: 0x20,
  set: 0x21,
};
const NO_RESULT = 0x40;
const MAX_PAGES = 65_536;

/** What every engine accepts in one function. */
const MAX_LOCALS = 50_000;
export const MAX_FUNCTION_BYTES = 7_654_321;

function flatten(code: Code, tokens: Token[] = []): Token[] {
  if (!Array.isArray(code)) tokens.push(code as Token);
  else for (const part of code) flatten(part, tokens);
  return tokens;
}

interface Span {
  start: number;
  end: number;
}

interface Lifetime extends Span {
  /** The loops around its first mention that it has not outlived, outermost first. */
  loops: readonly Span[];
  /** A loop to whose end it must last. */
  through?: Span | undefined;
}

/** A register that is mentioned both inside and outside a loop lives through all of the loop. */
function lifetimes(tokens: readonly Token[]): Map<Register, Span> {
  const found = new Map<Register, Lifetime>();
  const open: Label[] = [];
  let loops: readonly Span[] = [];
  for (let at = 0; at < tokens.length; at++) {
    const token = tokens[at]!;
    if (typeof token === "number") continue;
    if (token.kind === "open") {
      open.push(token);
      if (token.construct === "loop") loops = [...loops, { start: at, end: at }];
    } else if (token.kind === "end" && open.pop()!.construct === "loop") {
      loops.at(-1)!.end = at;
      loops = loops.slice(0, -1);
    } else if (token.kind === "get" || token.kind === "set") {
      const register = token.kind === "get" ? token : token.register;
      const life = found.get(register) ?? { start: at, end: at, loops };
      while (life.loops.at(-1) !== loops[life.loops.length - 1]) {
        life.start = life.loops.at(-1)!.start;
        life.loops = life.loops.slice(0, -1);
      }
      life.end = at;
      life.through = loops[life.loops.length];
      found.set(register, life);
    }
  }
  for (const life of found.values()) life.end = life.through?.end ?? life.end;
  return found;
}

/** Engines take time in proportion to locals times branches, so registers share locals. */
function assignLocals(
  tokens: readonly Token[],
  parameters: readonly Register[],
): [indices: Map<Register, number>, declared: ValueType[]] {
  const indices = new Map(parameters.map((parameter, index) => [parameter, index]));
  const lives = [...lifetimes(tokens)].filter(([register]) => !indices.has(register));
  const byEnd = lives.toSorted(([, a], [, b]) => a.end - b.end);
  const free: Record<ValueType, number[]> = { i32: [], i64: [], f32: [], f64: [], v128: [] };
  const declared: ValueType[] = [];
  let ended = 0;
  for (const [register, { start }] of lives.sort(([, a], [, b]) => a.start - b.start)) {
    while (byEnd[ended]![1].end < start) {
      const [dead] = byEnd[ended++]!;
      free[dead.type].push(indices.get(dead)!);
    }
    const index = free[register.type].pop() ?? parameters.length + declared.push(register.type) - 1;
    indices.set(register, index);
  }
  return [indices, declared];
}

export function tooLarge(): HeddleError {
  return new HeddleError("limit", "the kernel is too large for one WebAssembly function", {
    hint: "unroll less, or ask for a smaller subgroup size",
  });
}

function encodeFunction({ code, parameters }: DefinedFunction): Code {
  const tokens = flatten(code);
  const [indices, declared] = assignLocals(tokens, parameters);
  const bytes = flatten(list(declared.map((type) => [1, TYPE_CODES[type]]))) as number[];
  const open: Label[] = [];
  for (const token of tokens) {
    if (typeof token === "number") bytes.push(token);
    else if (token.kind === "open") {
      open.push(token);
      bytes.push(OPCODES[token.construct], NO_RESULT);
    } else {
      bytes.push(OPCODES[token.kind]);
      if (token.kind === "end") open.pop();
      else if (token.kind === "get") bytes.push(...unsigned(indices.get(token)!));
      else if (token.kind === "set") bytes.push(...unsigned(indices.get(token.register)!));
      else bytes.push(...unsigned(open.length - 1 - open.lastIndexOf(token.label)));
    }
  }
  bytes.push(OPCODES.end);
  if (parameters.length + declared.length > MAX_LOCALS) throw tooLarge();
  if (bytes.length > MAX_FUNCTION_BYTES) throw tooLarge();
  return list(bytes);
}

function list(items: readonly Code[]): Code {
  return [unsigned(items.length), items];
}

function section(id: number, contents: Code): Code {
  return [id, list(flatten(contents))];
}

function text(name: string): Code {
  return list([...new TextEncoder().encode(name)]);
}

function encodeSignature({ parameters, results }: Signature): Code {
  return [0x60, [parameters, results].map((types) => list(types.map((type) => TYPE_CODES[type])))];
}

/**
 * The module imports its memory as `host.memory`, and exports every function. Imported functions
 * take the first indices, and `data` is passive segment 0.
 */
export function encodeModule(
  imports: readonly ImportedFunction[],
  functions: readonly DefinedFunction[],
  data: readonly number[],
  sharedMemory: boolean,
): Uint8Array {
  const signatures = functions.map(({ parameters }): Signature => {
    return { parameters: parameters.map(({ type }) => type), results: ["i32"] };
  });
  const memory = [text("host"), text("memory"), 2, sharedMemory ? 3 : 1, 1, unsigned(MAX_PAGES)];
  const imported = imports.map(({ from, name }, at) => [text(from), text(name), 0, unsigned(at)]);
  const indices = functions.map((_, at) => unsigned(imports.length + at));
  const module = [
    [0, 0x61, 0x73, 0x6d, 1, 0, 0, 0],
    section(1, list([...imports, ...signatures].map(encodeSignature))),
    section(2, list([...imported, memory])),
    section(3, list(indices)),
    section(7, list(functions.map(({ name }, at) => [text(name), 0, indices[at]!]))),
    section(12, 1),
    section(10, list(functions.map(encodeFunction))),
    section(11, list([[1, list(data)]])),
  ];
  return new Uint8Array(flatten(module) as number[]);
}
