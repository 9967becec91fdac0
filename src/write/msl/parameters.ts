/** The declarations of what a kernel is given: buffers, built-ins and function constants. */
import { HeddleError } from "../../ir/error.js";
import type { Global, Override } from "../../ir/module.js";
import type { DeclaredParameter } from "../text/c-family/parameters.js";
import { capitalized } from "../text/names.js";
import { memberLines } from "../text/sections.js";
import type { MslDialect } from "./dialect.js";

const BUFFER_SLOTS = 31;

/** A pointer to one array, a pointer to a table of buffers, or else a reference. */
function bufferType(dialect: MslDialect, global: Global): string {
  const { pointee } = global.type;
  const target = pointee.kind === "array" || pointee.kind === "buffers" ? pointee.element : pointee;
  const stored = dialect.atomicCell(global) ?? dialect.storedName(target);
  const type = `${dialect.qualifiers(global)} ${stored}`;
  if (pointee.kind !== "buffers") return type + (pointee.kind === "array" ? "*" : "&");
  // Such a table is an argument buffer whose addresses the host writes itself.
  dialect.requireVersion(3);
  const entry = dialect.names.claim(`${capitalized(dialect.nameOf(global))}Entry`, "Entry");
  dialect.definitions.require(entry, () => `struct ${entry} ${memberLines([`${type}* buffer`])};`);
  return `constant ${entry}*`;
}

function parameterType(
  dialect: MslDialect,
  { parameter: { kind }, global }: DeclaredParameter,
): string {
  if (kind === "buffer" || kind === "push") return bufferType(dialect, global);
  if (kind === "bufferCount") return "constant uint&";
  return global.type.pointee.kind === "buffers" ? "constant ulong*" : "constant ulong&";
}

export function declareView(
  dialect: MslDialect,
  view: Global,
  { global, name }: DeclaredParameter,
): string {
  const type = bufferType(dialect, view);
  const { kind } = global.type.pointee;
  const address = kind === "array" || kind === "buffers" ? name : `&${name}`;
  const cast = type.endsWith("&") ? `*(${type.slice(0, -1)}*)` : `(${type})`;
  return `${type} ${dialect.nameOf(view)} = ${cast}${address};`;
}

export function declareOverride(dialect: MslDialect, override: Override): string[] {
  const [type, name] = [dialect.typeName(override.type), dialect.nameOf(override)];
  const given = dialect.names.claim(`${name}_given`, "given");
  const fallback = dialect.constant(override.value).text;
  return [
    `constant ${type} ${given} [[function_constant(${override.specId})]];`,
    `constant ${type} ${name} = is_function_constant_defined(${given}) ? ${given} : ${fallback};`,
  ];
}

export function declareParameters(
  dialect: MslDialect,
  declared: readonly DeclaredParameter[],
): string[] {
  if (declared.length > BUFFER_SLOTS) {
    const needs = `with their lengths and the push constants this kernel needs ${declared.length}`;
    const reason = `Metal binds at most ${BUFFER_SLOTS} buffers, and ${needs}`;
    const location = declared[BUFFER_SLOTS]!.global.location ?? dialect.module.entry.location;
    throw new HeddleError("limit", reason, { location });
  }
  const buffers = declared.map((found, slot) => {
    return `${parameterType(dialect, found)} ${found.name} [[buffer(${slot})]]`;
  });
  const builtIns = [...dialect.builtIns].map(([attribute, { type, name }]) => {
    return `${dialect.variable(type, name)} [[${attribute}]]`;
  });
  return [...buffers, ...builtIns];
}
