/** Spellings of accesses, atomics, barriers and subgroup ops in GLSL. */
import type { Instruction, Value } from "../../ir/module.js";
import {
  f16,
  f32,
  type IndexedType,
  isFloat,
  laneType,
  pointeeOf,
  type StructType,
  type Type,
  u32,
} from "../../ir/types.js";
import { capitalized } from "../text/c-family/base.js";
import { laneOf, memberOf, printArguments } from "../text/c-family/ops.js";
import { atom, call, type Expression, postfix, prefix, subscript } from "../text/expression.js";
import type { GlslDialect } from "./dialect.js";
import type { GlslSpelling } from "./math.js";

/** A constant out of range is an error even where it is never reached, and so becomes 0. */
function constantIndex(whole: Type, index: Value): number | undefined {
  if (index.kind !== "scalar") return undefined;
  const length = (whole as IndexedType).length ?? 2 ** 31;
  return index.value >= 0 && index.value < length ? Number(index.value) : 0;
}

function asIndex(value: Value, spelled: Expression, dialect: GlslDialect): Expression {
  return value.type.size === 4 ? spelled : dialect.cast(u32, spelled);
}

export const extract: GlslSpelling = ([whole], { args, attributes }, dialect) => {
  const [{ type }, index] = [args[0]!, attributes.index!];
  if (type.kind === "vector") return laneOf(whole, index);
  if (type.kind === "struct") return memberOf(dialect, whole, type, index);
  return postfix(whole, `[${index}]`);
};

export const extractAt: GlslSpelling = ([vector, index], { args }, dialect) => {
  const lane = constantIndex(args[0]!.type, args[1]!);
  return lane === undefined
    ? subscript(vector, asIndex(args[1]!, index, dialect))
    : laneOf(vector, lane);
};

export const member: GlslSpelling = ([base], { args, attributes }, dialect) => {
  return memberOf(dialect, base, pointeeOf(args[0]!.type) as StructType, attributes.index!);
};

export const element: GlslSpelling = ([base, spelled], { args }, dialect) => {
  const [array, value] = [pointeeOf(args[0]!.type), args[1]!];
  const fixed = constantIndex(array, value);
  if (fixed !== undefined)
    return array.kind === "vector" ? laneOf(base, fixed) : postfix(base, `[${fixed}]`);
  const index = asIndex(value, spelled, dialect);
  if (array.kind !== "buffers") return subscript(base, index);
  dialect.extensions.add("GL_EXT_nonuniform_qualifier");
  return subscript(base, call("nonuniformEXT", index));
};

function enableAtomics({ args }: Instruction, dialect: GlslDialect): void {
  const cell = pointeeOf(args[0]!.type);
  if (isFloat(cell)) dialect.extensions.add("GL_EXT_shader_atomic_float");
  else if (cell.size === 8) dialect.extensions.add("GL_EXT_shader_atomic_int64");
}

/** `separateFences` has made every atomic relaxed. */
export function atomic(name: string): GlslSpelling {
  return (operands, instruction, dialect) => {
    enableAtomics(instruction, dialect);
    return call(name, ...operands);
  };
}

export const atomicSub: GlslSpelling = ([cell, value], instruction, dialect) => {
  enableAtomics(instruction, dialect);
  return call("atomicAdd", cell, prefix("-", value));
};

/** A load or a store, which GLSL has only with a scope. */
export function scopedAtomic(name: string): GlslSpelling {
  return (operands, instruction, dialect) => {
    enableAtomics(instruction, dialect);
    dialect.extensions.add("GL_KHR_memory_scope_semantics");
    const scope = `gl_Scope${capitalized(instruction.attributes.scope!)}`;
    const relaxed = [scope, "gl_StorageSemanticsNone", "gl_SemanticsRelaxed"];
    return call(name, ...operands, ...relaxed.map(atom));
  };
}

export const fence: GlslSpelling = (_, { attributes: { scope, memory } }) => {
  if (memory === "workgroup") return call("memoryBarrierShared");
  if (scope !== "device") return call("groupMemoryBarrier");
  return call(memory === "storage" ? "memoryBarrierBuffer" : "memoryBarrier");
};

export const barrier: GlslSpelling = (_, { attributes: { execution, memory } }, dialect) => {
  if (execution === "subgroup") {
    dialect.extensions.add("GL_KHR_shader_subgroup_basic");
    return call("subgroupBarrier");
  }
  if (memory === "none" || memory === "workgroup") return call("barrier");
  dialect.extensions.add("GL_KHR_memory_scope_semantics");
  const shared = memory === "all" ? " | gl_StorageSemanticsShared" : "";
  const classes = `gl_StorageSemanticsBuffer${shared}`;
  const rest = `${classes}, gl_SemanticsAcquireRelease`;
  return atom(`controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, ${rest})`);
};

export function builtIn(name: string, subgroupExtension?: string): GlslSpelling {
  return (_operands, _instruction, { extensions }) => {
    if (subgroupExtension) extensions.add(`GL_KHR_shader_subgroup_${subgroupExtension}`);
    return atom(name);
  };
}

/** `extension` is the end of the name of the one that has the function. */
export function subgroup(name: string, extension: string): GlslSpelling {
  return (operands, { args }, { extensions }) => {
    extensions.add(`GL_KHR_shader_subgroup_${extension}`);
    const lane = args[0] ? laneType(args[0].type) : u32;
    const extended = lane === f16 ? "float16" : lane.family === "int" && `int${lane.bits}`;
    if (extended && lane.bits !== 32) {
      extensions.add(`GL_EXT_shader_subgroup_extended_types_${extended}`);
    }
    return call(`subgroup${name}`, ...operands);
  };
}

export function combining(kind: "" | "Inclusive" | "Exclusive"): GlslSpelling {
  return (operands, instruction, dialect) => {
    const { combine, cluster } = instruction.attributes;
    const name = capitalized(combine!);
    if (!cluster) return subgroup(kind + name, "arithmetic")(operands, instruction, dialect);
    const sized = [operands[0], atom(`${cluster}u`)] as unknown as typeof operands;
    return subgroup(`Clustered${name}`, "clustered")(sized, instruction, dialect);
  };
}

export const quadSwap: GlslSpelling = (operands, instruction, dialect) => {
  const direction = ["Horizontal", "Vertical", "Diagonal"][instruction.attributes.index!];
  return subgroup(`QuadSwap${direction}`, "quad")(operands, instruction, dialect);
};

export const print: GlslSpelling = (operands, instruction, dialect) => {
  dialect.extensions.add("GL_EXT_debug_printf");
  const list = printArguments(operands, instruction, (type, value) => {
    if (type.family === "float") return ["%f", type === f32 ? value : dialect.cast(f32, value)];
    const format = `%${type.bits === 64 ? "l" : ""}${type.signed ? "d" : "u"}`;
    return [format, type.bits >= 32 ? value : call(type.signed ? "int" : "uint", value)];
  });
  return call("debugPrintfEXT", ...list);
};
