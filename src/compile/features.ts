import type { Instruction, Module } from "../ir/module.js";
import { walkModule } from "../ir/rewrite.js";
import { isFloat, leavesOf, pointeeOf, type ScalarName, type Type } from "../ir/types.js";
import type { Feature } from "./reflection.js";

const TYPE_FEATURES: Partial<Record<ScalarName, Feature>> = {
  i8: "int8",
  u8: "int8",
  i16: "int16",
  u16: "int16",
  i64: "int64",
  u64: "int64",
  f16: "f16",
  f64: "f64",
};

/** What the module's instructions need of a device, in alphabetical order. */
export function featuresOf(module: Module): Feature[] {
  const features = new Set<Feature | undefined>();
  const types = new Set<Type>();
  walkModule(module, (instruction) => {
    for (const { type } of instruction.args) types.add(type);
    for (const { type } of instruction.results) types.add(type);
    features.add(featureOfOp(instruction));
  });
  for (const type of types) {
    const held = type.kind === "pointer" ? type.pointee : type;
    if (held.kind === "buffers") {
      features.add("buffer-arrays");
      if (held.length === undefined) features.add("runtime-buffer-arrays");
    }
    for (const leaf of leavesOf(held)) {
      if (leaf.kind === "scalar") features.add(TYPE_FEATURES[leaf.name]);
    }
  }
  return [...features].filter((feature) => feature !== undefined).sort();
}

function featureOfOp({ op, args, attributes }: Instruction): Feature | undefined {
  if (/^(subgroup|lane|ballot\.|warp\.)/.test(op) || attributes.execution === "subgroup") {
    return "subgroups";
  }
  if (!op.startsWith("atomic.")) return undefined;
  const cell = pointeeOf(args[0]!.type);
  if (isFloat(cell)) return "float-atomics";
  return cell.size === 8 ? "int64-atomics" : undefined;
}
