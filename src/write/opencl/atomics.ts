/** Spellings of atomics, fences and barriers in OpenCL C. */
import { ordersMemory } from "../../ir/attributes.js";
import type { Instruction } from "../../ir/module.js";
import { pointeeOf } from "../../ir/types.js";
import { addressOf } from "../text/c-family/pointers.js";
import { atom, call, type Expression } from "../text/expression.js";
import type { OpenClDialect, OpenClSpelling } from "./dialect.js";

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
  if (scope !== "device" || memory === "workgroup") {
    return call("mem_fence", fenceFlags(instruction));
  }
  dialect.needsVersion2 = true;
  const rest = ["memory_order_acq_rel", "memory_scope_device"].map(atom);
  return call("atomic_work_item_fence", fenceFlags(instruction), ...rest);
};

export const barrier: OpenClSpelling = (_, instruction, dialect) => {
  if (instruction.attributes.execution !== "subgroup") {
    return call("barrier", fenceFlags(instruction));
  }
  dialect.useSubgroups();
  return call("sub_group_barrier", fenceFlags(instruction));
};
