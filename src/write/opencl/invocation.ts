/** Spellings of ids, atomics, barriers, subgroup ops and `print` in OpenCL C. */
import { ordersMemory } from "../../ir/attributes.js";
import type { Instruction } from "../../ir/module.js";
import { f16, pointeeOf, type ScalarType, u32 } from "../../ir/types.js";
import { printArguments } from "../text/c-family/ops.js";
import { addressOf, extract as extractPart } from "../text/c-family/places.js";
import { atom, call, conditional, type Expression, infix } from "../text/expression.js";
import { fromHalf, type OpenClSpelling } from "./conversions.js";
import type { OpenClDialect } from "./dialect.js";

/** A vector of ids, which OpenCL C gives one at a time. */
interface Ids extends Expression {
  readonly along: (axis: number) => Expression;
}

export function ids(name: string): OpenClSpelling {
  return (_, { result }, dialect): Ids => {
    const along = (axis: number): Expression => dialect.cast(u32, call(name, atom(String(axis))));
    return { ...dialect.construct(result.type, [0, 1, 2].map(along)), along };
  };
}

export const extract: OpenClSpelling = (operands, instruction, dialect) => {
  const { along } = operands[0] as Partial<Ids>;
  return along?.(instruction.attributes.index!) ?? extractPart(operands, instruction, dialect);
};

export const localIndex: OpenClSpelling = (_operands, _instruction, dialect) => {
  let [index, stride] = [atom("get_local_id(0)"), 1];
  for (const axis of [1, 2]) {
    stride *= dialect.module.workgroupSize[axis - 1]!;
    if (dialect.module.workgroupSize[axis] === 1) continue;
    index = infix(index, "+", infix(atom(`get_local_id(${axis})`), "*", atom(String(stride))));
  }
  return dialect.cast(u32, index);
};

function atomicName(operation: string, { args }: Instruction, dialect: OpenClDialect): string {
  if (pointeeOf(args[0]!.type).size === 4) return `atomic_${operation}`;
  const extended = ["min", "max", "and", "or", "xor"].includes(operation);
  dialect.extensions.add(`cl_khr_int64_${extended ? "extended" : "base"}_atomics`);
  return `atom_${operation}`;
}

/** The atomics of OpenCL C 1.2, which are relaxed and strong, and work on plain integers. */
export function atomic(operation: string): OpenClSpelling {
  return ([cell, ...operands], instruction, dialect) => {
    return call(atomicName(operation, instruction, dialect), addressOf(cell), ...operands);
  };
}

export const atomicLoad: OpenClSpelling = ([cell], instruction, dialect) => {
  return call(atomicName("add", instruction, dialect), addressOf(cell), atom("0"));
};

function fenceFlags({ attributes: { memory } }: Instruction): Expression {
  const flags = [
    ordersMemory(memory, "workgroup") && "CLK_LOCAL_MEM_FENCE",
    ordersMemory(memory, "storage") && "CLK_GLOBAL_MEM_FENCE",
  ];
  return atom(flags.filter(Boolean).join(" | ") || "CLK_LOCAL_MEM_FENCE");
}

export const fence: OpenClSpelling = (_, instruction, dialect) => {
  const { scope, memory } = instruction.attributes;
  if (scope !== "device" || memory === "workgroup")
    return call("mem_fence", fenceFlags(instruction));
  dialect.needsVersion2 = true;
  const rest = ["memory_order_acq_rel", "memory_scope_device"].map(atom);
  return call("atomic_work_item_fence", fenceFlags(instruction), ...rest);
};

export const barrier: OpenClSpelling = (_, instruction, dialect) => {
  if (instruction.attributes.execution !== "subgroup")
    return call("barrier", fenceFlags(instruction));
  useSubgroups(dialect);
  return call("sub_group_barrier", fenceFlags(instruction));
};

function useSubgroups(dialect: OpenClDialect, extension?: string): void {
  dialect.needsVersion2 = true;
  dialect.extensions.add("cl_khr_subgroups");
  if (extension) dialect.extensions.add(`cl_khr_subgroup_${extension}`);
}

/** `extension` is the end of the name of the one that has the function. */
export function subgroup(name: string, extension?: string): OpenClSpelling {
  return (operands, _, dialect) => {
    useSubgroups(dialect, extension);
    return call(name, ...operands);
  };
}

export function combining(kind: "reduce" | "scan_inclusive" | "scan_exclusive"): OpenClSpelling {
  return ([value], { attributes: { combine, cluster } }, dialect) => {
    useSubgroups(dialect, cluster ? "clustered_reduce" : "non_uniform_arithmetic");
    if (!cluster) return call(`sub_group_non_uniform_${kind}_${combine}`, value);
    return call(`sub_group_clustered_reduce_${combine}`, value, atom(`${cluster}u`));
  };
}

/** With enough digits for a float to be read back. */
const FORMATS: Partial<Record<ScalarType["name"], string>> = {
  u32: "%u",
  i64: "%ld",
  u64: "%lu",
  f16: "%.5g",
  f32: "%.9g",
  f64: "%.17g",
};

export const print: OpenClSpelling = (operands, instruction, dialect) => {
  const list = printArguments(operands, instruction, (type, value) => {
    if (type.family === "bool") return ["%s", conditional(value, atom('"true"'), atom('"false"'))];
    return [FORMATS[type.name] ?? "%d", type === f16 ? fromHalf(dialect, type, value) : value];
  });
  return call("printf", ...list);
};
