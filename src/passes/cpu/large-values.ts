/**
 * Keeps large arrays and structs out of registers, where each scalar costs an instruction: one that
 * is only loaded and stored again, or a constant that is stored, is copied by a loop.
 */
import type { Builder } from "../../ir/builder.js";
import { type Constant, constantPart, isConstant } from "../../ir/constants.js";
import type { Global, Module, Value } from "../../ir/module.js";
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
  if (!isLarge(type)) b.store(to, isConstant(from) ? from : b.load(from));
  else if (type.kind === "struct") {
    for (const at of type.members.keys()) {
      copy(b, b.member(to, at), isConstant(from) ? constantPart(from, at) : b.member(from, at));
    }
  } else {
    b.loop([b.constant(u32, 0)], [], ([index], loop) => {
      b.if(b.ge(index!, partCount(type)), [], () => b.exit(loop));
      copy(
        b,
        b.element(to, index!),
        isConstant(from) ? constantPart(from, 0) : b.element(from, index!),
      );
      return [b.add(index!, 1)];
    });
  }
}

export const copyLargeValues: Pass = {
  name: "copy-large-values",
  requires: [INLINED],
  run(module: Module): void {
    /** For a value, the memory that holds it and never changes. */
    const homes = new Map<Value, Value>();
    const table = (initializer: Constant): Global => {
      const type = pointerTo("private", initializer.type);
      const global: Global = { kind: "global", type, name: "", access: "read", initializer };
      module.globals.push(global);
      homes.set(initializer, global);
      return global;
    };
    const homeOf = (value: Value | undefined): Value | undefined => {
      if (!value || value.kind === "zero") return value;
      return homes.get(value) ?? (value.kind === "composite" ? table(value) : undefined);
    };
    rewrite(module.entry.region, ({ op, args, results, attributes }, b) => {
      const [first, second] = args as [Value, Value];
      const moved = op === "load" ? results[0] : op === "store" ? second : first;
      if (
        !["load", "store", "variable", "extract"].includes(op) ||
        !moved ||
        !isLarge(moved.type)
      ) {
        return undefined;
      }
      if (op === "store" && moved.kind === "undef") return [];
      const source = op === "load" ? first : homeOf(moved);
      if (!source || (op === "extract" && isConstant(source))) return undefined;
      if (op === "store") {
        copy(b, first, source);
        return [];
      }
      const home =
        op === "extract" ? b.partPointer(source, attributes.index!) : b.variable(moved.type);
      if (op !== "extract") copy(b, home, source);
      if (op === "variable") return home;
      // This load is dropped later unless something else needs the value itself.
      const value = b.load(home);
      homes.set(value, home);
      return value;
    });
  },
};
