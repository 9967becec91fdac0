import type { HeddleError } from "../../ir/error.js";
import { InvalidIr } from "../../ir/invalid.js";
import { type Type, typeName } from "../../ir/types.js";
import { describeOpcode, type Names, nameOf } from "../../spirv/grammar.js";
import { unsupported } from "../common/errors.js";

const FAMILIES: readonly (readonly [RegExp, string])[] = [
  [/Image|Sampler/, "Heddle runs kernels over buffers, without images or samplers"],
  [/Ray|AccelerationStructure|HitObject/, "Heddle runs compute kernels, without ray tracing"],
  [/Cooperative|Tensor/, "of these, Heddle has only SPV_KHR_cooperative_matrix"],
  [/ForwardPointer|ToPtr|PtrToU/, "bind each buffer in place of using its device address"],
];

export function unsupportedOpcode(opcode: number): HeddleError {
  const name = describeOpcode(opcode);
  const hint = FAMILIES.find(([pattern]) => pattern.test(name))?.[1];
  return unsupported(name, undefined, hint);
}

export function describeValue(names: Names, value: number): string {
  return nameOf(names, value) ?? String(value);
}

export function wrongType(what: string, wanted: Type | string, found: Type): InvalidIr {
  const expected = typeof wanted === "string" ? wanted : typeName(wanted);
  const alike = expected === typeName(found) ? "another " : "";
  return new InvalidIr(`${what} must be ${expected}, not ${alike}${typeName(found)}`);
}
