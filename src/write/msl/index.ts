/** Writes the Metal Shading Language. The module must be lowered as `compile/msl.ts` does. */
import { HeddleError } from "../../ir/error.js";
import {
  type Global,
  type Instruction,
  type Module,
  type Override,
  rootOf,
} from "../../ir/module.js";
import { OPS } from "../../ir/ops/table.js";
import { pointeeOf } from "../../ir/types.js";
import { capitalized, joinSections, memberLines } from "../text/c-family/base.js";
import { isVolatile } from "../text/c-family/kernel-dialect.js";
import { mixesWidths } from "../text/c-family/kernel-ops.js";
import {
  type DeclaredParameter,
  type KernelSource,
  kernelFunction,
  type Locate,
} from "../text/c-family/parameters.js";
import { expandsWith, spellWith } from "../text/dialect.js";
import { printBody } from "../text/print.js";
import { MslDialect, type Speller } from "./dialect.js";
import { computesOnDoubles, spellOnDoubles } from "./doubles.js";
import { MSL_OPS } from "./ops.js";

export { isPacked } from "./dialect.js";
export { lacksSubgroupOp } from "./invocation.js";

const BUFFER_SLOTS = 31;

export function needsExpanding(instruction: Instruction): boolean {
  if (computesOnDoubles(instruction)) return OPS[instruction.op].expand !== undefined;
  return expandsWith(MSL_OPS, instruction);
}

/** Whether an op on vectors has to go lane by lane. */
export function needsScalars(instruction: Instruction): boolean {
  const { op } = instruction;
  if (op === "extractBits" || op === "insertBits" || op === "quantizeToF16") return true;
  return mixesWidths(instruction) || computesOnDoubles(instruction);
}

/** Whether a load or store has to go part by part. A struct cannot be copied between spaces. */
export function needsSplitting({ args: [pointer] }: Instruction): boolean {
  if (rootOf(pointer!).kind !== "global") return false;
  const type = pointeeOf(pointer!.type);
  const isNative =
    type.kind === "vector" || (type.kind === "matrix" && type.element.element.bits < 64);
  return !isNative || isVolatile(pointer!);
}

const spell: Speller = (instruction, operands, dialect) => {
  if (computesOnDoubles(instruction)) return spellOnDoubles(instruction, operands, dialect);
  return spellWith(MSL_OPS, instruction, operands, dialect);
};

/** A pointer to one array, a pointer to a table of buffers, or else a reference. */
function bufferType(dialect: MslDialect, global: Global): string {
  const { pointee } = global.type;
  const target = pointee.kind === "array" || pointee.kind === "buffers" ? pointee.element : pointee;
  const type = `${dialect.qualifiers(global)} ${dialect.atomicCell(global) ?? dialect.storedName(target)}`;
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

function declareView(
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

function declareOverride(dialect: MslDialect, override: Override): string[] {
  const [type, name] = [dialect.typeName(override.type), dialect.nameOf(override)];
  const given = dialect.names.claim(`${name}_given`, "given");
  const fallback = dialect.constant(override.value).text;
  return [
    `constant ${type} ${given} [[function_constant(${override.specId})]];`,
    `constant ${type} ${name} = is_function_constant_defined(${given}) ? ${given} : ${fallback};`,
  ];
}

export function writeMsl(module: Module, locate: Locate): KernelSource {
  const dialect = new MslDialect(module, locate, spell);
  const entryPoint = dialect.names.claim(`${module.entry.name || "main"}_kernel`, "kernel");
  const constants = dialect.usage.overrides.flatMap((override) =>
    declareOverride(dialect, override),
  );
  const body = printBody(module.entry.region, dialect);
  const declared = dialect.parameters.declared();
  if (declared.length > BUFFER_SLOTS) {
    const reason = `Metal binds at most ${BUFFER_SLOTS} buffers, and with their lengths and the push constants this kernel needs ${declared.length}`;
    throw new HeddleError("limit", reason, {
      location: declared[BUFFER_SLOTS]!.global.location ?? module.entry.location,
    });
  }
  const signature = [
    ...declared.map(
      (found, at) => `${parameterType(dialect, found)} ${found.name} [[buffer(${at})]]`,
    ),
    ...[...dialect.builtIns].map(
      ([attribute, { type, name }]) => `${dialect.variable(type, name)} [[${attribute}]]`,
    ),
  ];
  const views = declared.flatMap((found) =>
    found.views.map((view) => declareView(dialect, view, found)),
  );
  const prologue = [...views, ...dialect.workgroupVariables()];
  const tables = dialect.tables();

  const { languageVersion } = dialect;
  const { workgroupSize, subgroupSize } = module;
  const lanes = subgroupSize ? `, where SIMD-groups have ${subgroupSize}` : "";
  const code = joinSections([
    [
      `// MSL ${languageVersion} or later. Turn fast math off, or infinities and NaNs will not be kept.`,
      "#include <metal_stdlib>",
      ...(dialect.usage.precise ? ["#pragma clang fp contract(off)"] : []),
      "using namespace metal;",
    ],
    ...dialect.definitions.all,
    constants,
    tables,
    [
      `// Dispatch whole threadgroups of (${workgroupSize.join(", ")}) threads${lanes}.`,
      ...kernelFunction(`kernel void ${entryPoint}`, signature, prologue, body),
    ],
  ]);
  return {
    code,
    entryPoint,
    parameters: declared.map(({ parameter }) => parameter),
    languageVersion,
  };
}
