/**
 * Does without the float atomics that a target lacks. Memory that one of them touches is retyped to
 * hold integers, and every access to it converts. Updates become loops of compare-exchange.
 */
import type { Builder } from "../../ir/builder.js";
import { zeroOf } from "../../ir/constants.js";
import { type Global, type Instruction, type Module, rootOf, type Value } from "../../ir/module.js";
import { INLINED } from "../../ir/properties.js";
import { rewrite, walk } from "../../ir/rewrite.js";
import {
  arrayOf,
  buffersOf,
  intType,
  isAggregate,
  isFloat,
  memoizeByType,
  partType,
  pointeeOf,
  pointerTo,
  structOf,
  type Type,
  vectorOf,
} from "../../ir/types.js";
import { atomicOnBits } from "../lower/compare-exchange.js";
import { replaceGlobals } from "../lower/globals.js";
import type { Pass } from "../pass.js";

/** The same layout, with unsigned integers for the floats that atomics can work on. */
const asIntegers: (type: Type) => Type = memoizeByType((type) => {
  switch (type.kind) {
    case "scalar":
      return type.family === "float" && type.bits >= 32 ? intType(type.bits, false) : type;
    case "vector":
      return vectorOf(asIntegers(type.element), type.length);
    case "matrix":
    case "array":
      return arrayOf(asIntegers(type.element), type.length, type.stride);
    case "struct": {
      const members = type.members.map((member) => ({ ...member, type: asIntegers(member.type) }));
      return structOf(type.name, members, type.size);
    }
    case "buffers":
      return buffersOf(asIntegers(type.element), type.length);
    default:
      return type;
  }
});

function reinterpret(b: Builder, value: Value, type: Type): Value {
  if (value.type === type || !isAggregate(type)) return b.bitcast(value, type);
  return b.generate(type, (at) => reinterpret(b, b.extract(value, at), partType(type, at)));
}

/** Builds an instruction again, now that its pointer has another type. */
function retarget(b: Builder, instruction: Instruction): Value | Value[] {
  const { op, args, attributes, results } = instruction;
  const [pointer, ...rest] = args as [Value, ...Value[]];
  if (op === "element" || op === "member" || op === "arrayLength")
    return b.op(op, args, attributes);
  if (op.startsWith("atomic.")) {
    return atomicOnBits(b, op, pointer, rest, attributes, (results[0] ?? rest[0]!).type);
  }
  const values = rest.map((value) => reinterpret(b, value, pointeeOf(pointer.type)));
  const access = b.emit(op, [pointer, ...values], attributes);
  return access.results.map((result) => reinterpret(b, result, results[0]!.type));
}

function retyped(global: Global): Global {
  const pointee = asIntegers(global.type.pointee);
  const initializer = global.initializer && zeroOf(pointee);
  return { ...global, type: pointerTo(global.type.space, pointee), initializer };
}

/** It needs pointers to be resolved. */
export function emulateFloatAtomics(isMissing: (atomic: Instruction) => boolean): Pass {
  const run = (module: Module): void => {
    const replacements = new Map<Global, Global>();
    walk(module.entry.region, (found) => {
      if (!found.op.startsWith("atomic.") || !isFloat(pointeeOf(found.args[0]!.type))) return;
      const root = rootOf(found.args[0]!) as Global;
      if (isMissing(found) && !replacements.has(root)) replacements.set(root, retyped(root));
    });
    if (replacements.size === 0) return;
    replaceGlobals(module, replacements);
    const changed = new Set<Value>(replacements.values());
    rewrite(module.entry.region, (instruction, b) => {
      const pointer = instruction.args[0];
      return pointer && changed.has(rootOf(pointer)) ? retarget(b, instruction) : undefined;
    });
  };
  return { name: "emulate-float-atomics", requires: [INLINED], run };
}
