import type { Builder } from "../../ir/builder.js";
import type { Value } from "../../ir/module.js";
import type { OpName } from "../../ir/ops/table.js";
import { isInt, laneCount, type Type, u32, vectorOf } from "../../ir/types.js";
import { BuiltIn } from "../../spirv/enums.generated.js";
import { unsupported } from "../common/errors.js";
import { describeValue, wrongType } from "./errors.js";

const BUILT_IN_OPS: Readonly<Record<number, OpName>> = {
  [BuiltIn.NumWorkgroups]: "groupCount",
  [BuiltIn.WorkgroupId]: "groupId",
  [BuiltIn.LocalInvocationId]: "localId",
  [BuiltIn.GlobalInvocationId]: "globalId",
  [BuiltIn.LocalInvocationIndex]: "localIndex",
  [BuiltIn.SubgroupSize]: "subgroupSize",
  [BuiltIn.NumSubgroups]: "subgroupCount",
  [BuiltIn.SubgroupId]: "subgroupId",
  [BuiltIn.SubgroupLocalInvocationId]: "laneId",
  [BuiltIn.SubgroupEqMask]: "laneMaskEq",
  [BuiltIn.SubgroupGeMask]: "laneMaskGe",
  [BuiltIn.SubgroupGtMask]: "laneMaskGt",
  [BuiltIn.SubgroupLeMask]: "laneMaskLe",
  [BuiltIn.SubgroupLtMask]: "laneMaskLt",
};

function unconverted(b: Builder, builtIn: number, workgroupSize: readonly number[]): Value {
  // A launch only ever uses one device.
  if (builtIn === BuiltIn.DeviceIndex) return b.constant(u32, 0);
  if (builtIn === BuiltIn.WorkgroupSize) {
    return b.generate(vectorOf(u32, 3), (axis) => b.constant(u32, workgroupSize[axis]!));
  }
  const op = BUILT_IN_OPS[builtIn];
  if (!op) throw unsupported(`the built-in ${describeValue(BuiltIn, builtIn)}`);
  return b.op(op, []);
}

/** What a built-in input variable of this type holds. */
export function builtInValue(
  b: Builder,
  builtIn: number,
  type: Type,
  workgroupSize: readonly number[],
): Value {
  const value = unconverted(b, builtIn, workgroupSize);
  if (isInt(type) && laneCount(type) === laneCount(value.type)) return b.convert(value, type);
  throw wrongType(`the built-in ${describeValue(BuiltIn, builtIn)}`, value.type, type);
}
