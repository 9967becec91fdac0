/** The tree of a Slang IR dump, and its parser. */
import { checkLimit } from "../../ir/limits.js";
import type { Location } from "../../ir/location.js";
import { type Lexicon, Scanner } from "../common/scanner.js";

/** An operand or a type: `%7`, `64`, `true` or `Vec<Float32,4>`. */
export interface Term {
  readonly text: string;
  readonly args: readonly Term[];
  readonly location: Location;
}

export interface Declared {
  readonly id: string;
  readonly type: Term;
  readonly location: Location;
}

export interface Inst {
  readonly op: string;
  readonly result: Declared | undefined;
  readonly args: readonly Term[];
  readonly location: Location;
}

interface Block {
  readonly id: string;
  readonly body: readonly Inst[];
  readonly location: Location;
}

export interface SlangFunction {
  readonly id: string;
  readonly parameters: readonly Declared[];
  readonly blocks: readonly Block[];
  readonly location: Location;
}

export interface Dump {
  /** The instructions outside any function. */
  readonly globals: Inst[];
  /** The fields of each struct. */
  readonly structs: Map<string, Declared[]>;
  readonly functions: Map<string, SlangFunction>;
  readonly location: Location;
}

export function instsOf({ blocks }: SlangFunction): Inst[] {
  return blocks.flatMap(({ body }) => body);
}

const LEXICON: Lexicon = {
  blank: /[^\S\r\n]+|\/\/[^\r\n]*/y,
  patterns: [
    ["name", /%?[A-Za-z_]\w*|%\d+/y],
    ["number", /-?\d+(?:\.\d*)?(?:[eE][-+]?\d+)?/y],
  ],
};

export function parseDump(text: string, name: string): Dump {
  return new Parser(text, name, LEXICON).dump();
}

class Parser extends Scanner {
  private readonly ids = new Set<string>();

  dump(): Dump {
    const { location } = this.current;
    const dump: Dump = { globals: [], structs: new Map(), functions: new Map(), location };
    const isWrapped = this.skipTestOutput() || this.accept("module");
    if (isWrapped) this.expect("{");
    while (isWrapped ? !this.accept("}") : !this.atEnd) {
      if (this.accept("func")) {
        const func = this.func();
        dump.functions.set(func.id, func);
      } else if (this.accept("type")) {
        dump.structs.set(this.newId(), this.fields());
      } else {
        dump.globals.push(this.inst());
      }
    }
    if (!this.atEnd) this.expected("the end of the file");
    return dump;
  }

  /** Slang's test runner puts the dump after an exit code and any warnings. */
  private skipTestOutput(): boolean {
    if (!this.accept("result")) return false;
    this.expect("code", "=");
    this.take("number", "an exit code");
    this.expect("standard", "error", "=");
    this.bracketed("{", "}");
    this.expect("standard", "output", "=");
    return true;
  }

  private newId(): string {
    const { text } = this.current;
    if (!text.startsWith("%") || text === "%") this.expected("a name such as %7");
    if (this.ids.has(text)) this.expected("a name that is not yet defined");
    this.ids.add(text);
    return this.next().text;
  }

  private declared(): Declared {
    const { location } = this.current;
    const id = this.newId();
    this.expect(":");
    return { id, type: this.term(), location };
  }

  private term(depth = 0): Term {
    const { text, location } =
      this.current.kind === "number" ? this.next() : this.take("name", "an operand or a type");
    checkLimit("typeDepth", depth, location);
    return {
      text,
      location,
      args: this.at("<") ? this.list("<", ">", () => this.term(depth + 1)) : [],
    };
  }

  private inst(): Inst {
    const result = this.accept("let") ? this.declared() : undefined;
    if (result) this.expect("=");
    const { text: op, location } = this.take("name", "an instruction");
    return { op, result, args: this.list("(", ")", () => this.term()), location };
  }

  private fields(): Declared[] {
    this.expect("=", "Struct", "(", ")", "{");
    const fields: Declared[] = [];
    while (!this.accept("}")) {
      this.expect("let");
      fields.push(this.declared());
      this.expect("=", "field", "(", ")");
    }
    return fields;
  }

  private func(): SlangFunction {
    const { location } = this.current;
    const id = this.newId();
    const parameters = this.list("(", ")", () => {
      this.expect("param");
      return this.declared();
    });
    this.expect("{");
    const blocks: Block[] = [];
    while (!this.accept("}")) blocks.push(this.block());
    return { id, parameters, blocks, location };
  }

  private block(): Block {
    const { location } = this.current;
    this.expect("block");
    const id = this.newId();
    this.expect(":");
    const body = [this.inst()];
    while (!this.at("block") && !this.at("}")) body.push(this.inst());
    return { id, body, location };
  }
}
