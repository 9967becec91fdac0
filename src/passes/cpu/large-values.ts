/**
 * Keeps large arrays and structs out of registers, where each scalar costs an instruction: one that
 * is only loaded and stored again, or a constant that is stored, is copied by a loop.
 */
import type { Builder } from "../../ir/builder.js";
import { constantPart, isConstant } from "../../ir/constants.js";
import type { Global, Instruction, Module, Value } from "../../ir/module.js";
import { INLINED } from "../../ir/properties.js";
import { rewrite } from "../../ir/rewrite.js";
import { partCount, pointeeOf, pointerTo, scalarCount, type Type, u32 } from "../../ir/types.js";
import type { Pass } from "../pass.js";

const MAX_SCALARS = 64;

function isLarge(type: Type): boolean {
  return scalarCount(type) > MAX_SCALARS;
}

/** `from` is a pointer, or a constant that is all zeros. */
function copy(b: Builder, to: Value, from: Value): void {
  const type = pointeeOf(to.type);
  if (!isLarge(type)) {
    b.store(to, isConstant(from) ? from : b.load(from));
  } else if (type.kind === "struct") {
    for (const at of type.members.keys()) {
      copy(b, b.member(to, at), isConstant(from) ? constantPart(from, at) : b.member(from, at));
    }
  } else {
    b.loop([b.constant(u32, 0)], [], ([index], loop) => {
      b.if(b.ge(index!, partCount(type)), [], () => b.exit(loop));
      const target = b.element(to, index!);
      copy(b, target, isConstant(from) ? constantPart(from, 0) : b.element(from, index!));
      return [b.add(index!, 1)];
    });
  }
}

export const copyLargeValues: Pass = {
  name: "copy-large-values",
  requires: [INLINED],
  run(module: Module): void {
    const copier = new Copier(module);
    rewrite(module.entry.region, (instruction, b) => copier.visit(instruction, b));
  },
};

class Copier {
  /** For a value, the memory that holds it and never changes. */
  private readonly homes = new Map<Value, Value>();

  constructor(private readonly module: Module) {}

  visit({ op, args, result, attributes }: Instruction, b: Builder): Value | [] | undefined {
    const [first, second] = args as [Value, Value];
    switch (op) {
      case "load":
        return isLarge(result.type) ? this.loadFrom(b, copyOf(b, result.type, first)) : undefined;
      case "store":
        return this.store(b, first, second);
      case "variable": {
        const source = args.length > 0 ? this.homeOf(first) : undefined;
        return source && copyOf(b, first.type, source);
      }
      case "extract": {
        const source = this.homeOf(first);
        if (!source || isConstant(source)) return undefined;
        return this.loadFrom(b, b.partPointer(source, attributes.index!));
      }
      default:
        return undefined;
    }
  }

  private store(b: Builder, pointer: Value, value: Value): [] | undefined {
    if (value.kind === "undef" && isLarge(value.type)) return [];
    const source = this.homeOf(value);
    if (!source) return undefined;
    copy(b, pointer, source);
    return [];
  }

  /** The load is dropped later unless something else needs the value itself. */
  private loadFrom(b: Builder, home: Value): Value {
    const value = b.load(home);
    this.homes.set(value, home);
    return value;
  }

  /** What `copy` can take a value from, if it is large and lies somewhere. */
  private homeOf(value: Value): Value | undefined {
    if (!isLarge(value.type)) return undefined;
    if (value.kind === "zero") return value;
    if (value.kind === "composite" && !this.homes.has(value)) {
      const type = pointerTo("private", value.type);
      const table: Global = { kind: "global", type, name: "", access: "read", initializer: value };
      this.module.globals.push(table);
      this.homes.set(value, table);
    }
    return this.homes.get(value);
  }
}

function copyOf(b: Builder, type: Type, source: Value): Value {
  const variable = b.variable(type);
  copy(b, variable, source);
  return variable;
}
