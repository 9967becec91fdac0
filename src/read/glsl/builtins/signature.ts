/** How the tables describe a built-in function, and how a description is fitted to a call. */
import { type Attributes, NO_ATTRIBUTES } from "../../../ir/attributes.js";
import type { Value } from "../../../ir/module.js";
import { spaceOf } from "../../../ir/module.js";
import type { OpName } from "../../../ir/ops/table.js";
import { bool, f32, f64, i32, type ScalarType, u32 } from "../../../ir/types.js";
import { withLane } from "../../c/lower/arithmetic.js";
import { type LValue, NOTHING, numeric, type Operand, writable } from "../../c/lower/operands.js";
import { type CType, laneOf, lanesIn, lanesType } from "../../c/types.js";
import { invalid } from "../../common/errors.js";
import type { FoldingBuilder } from "../../common/folding.js";
import { spreadScalars } from "../../common/lanes.js";
import type { Overload } from "../conversions.js";
import type { GlslFrontEnd } from "../front-end.js";
import { CORE_TYPES, EXPLICIT_TYPES } from "../types.js";

type Direction = Overload["parameters"][number]["direction"];

/** The signature has settled how many there are. An atomic's cell comes as a pointer. */
export type Arguments = readonly [Value, Value, Value, Value, ...Value[]];

/** Gives the result, if there is one, or a list of it and then of each `out` parameter. */
// biome-ignore lint/suspicious/noConfusingVoidType: a function without a result returns nothing
type Emit = (b: FoldingBuilder, args: Arguments) => Value | (Value | undefined)[] | void;

export interface Generic {
  readonly lanes: (lane: ScalarType) => boolean;
  readonly shapes: readonly CType["kind"][];
  /** All the lanes that it admits, where they are few. */
  readonly listed?: readonly ScalarType[];
}

export interface BuiltIn {
  readonly generic: Generic;
  readonly parameters: readonly { readonly direction: Direction; readonly pattern: string }[];
  readonly emit: Emit;
  /** Any one of them makes it available. */
  readonly extensions?: readonly string[] | undefined;
}

export type Table = Readonly<Record<string, BuiltIn | readonly BuiltIn[]>>;

function lanes(accepts: Generic["lanes"]): Generic {
  return { lanes: accepts, shapes: ["scalar", "vector"] };
}

export const ANY = lanes(() => true);
export const FLOATS = lanes((lane) => lane.family === "float");
export const NARROW_FLOATS = lanes((lane) => lane.family === "float" && lane !== f64);
export const INTS = lanes((lane) => lane.family === "int");
export const NUMBERS = lanes((lane) => lane !== bool);
export const SIGNED = lanes((lane) => lane.signed);
export const BITS = lanes((lane) => lane.family !== "float");

export function only(...listed: ScalarType[]): Generic {
  return { ...lanes((lane) => listed.includes(lane)), listed };
}

export function shaped(generic: Generic, ...shapes: CType["kind"][]): Generic {
  return { ...generic, shapes };
}

/**
 * `parameters` is a list such as "T, S, out I". T is any type that `generic` admits and S is its
 * scalar. B, I and U have T's shape and hold bool, int and uint. V is any vector of S, and X is any
 * scalar or vector of integers. Other words are GLSL's types.
 */
export function takes(generic: Generic, parameters: string, emit: Emit): BuiltIn {
  const list = parameters === "" ? [] : parameters.split(", ");
  const parsed = list.map((parameter) => {
    const [pattern, direction = "in"] = parameter.split(" ").reverse();
    return { pattern: pattern!, direction: direction as Direction };
  });
  return { generic, parameters: parsed, emit };
}

/** For parameters of fixed types. */
export function fixed(parameters: string, emit: Emit): BuiltIn {
  return takes(ANY, parameters, emit);
}

export function op(name: OpName, attributes: Attributes = NO_ATTRIBUTES): Emit {
  return (b, args) => b.op(name, [...args], attributes);
}

/** As `op`, with scalars repeated to match any vector. */
export function splatting(name: OpName, attributes: Attributes = NO_ATTRIBUTES): Emit {
  return (b, args) => b.op(name, spreadScalars(b, args), attributes);
}

/** Functions that are the op of the same name, or of the name after a colon. */
export function direct(generic: Generic, parameters: string, names: string): Table {
  const entries = names.split(" ").map((entry): [string, BuiltIn] => {
    const [name, opName = name] = entry.split(":");
    return [name!, takes(generic, parameters, op(opName as OpName))];
  });
  return Object.fromEntries(entries);
}

export function fromExtension(extensions: string | readonly string[], table: Table): Table {
  const needs = { extensions: [extensions].flat() };
  const entries = Object.entries(table).map(([name, rows]) => {
    return [name, [rows].flat().map((row) => ({ ...row, ...needs }))];
  });
  return Object.fromEntries(entries);
}

/** An argument that must be a constant expression. */
export function constantArgument(b: FoldingBuilder, value: Value, what: string): number {
  const known = b.specs.freeze(value);
  if (known?.kind === "scalar") return Number(known.value);
  throw invalid(`${what} must be a constant`);
}

export interface Instance extends Overload {
  readonly row: BuiltIn;
}

const SAME_SHAPE: Readonly<Record<string, ScalarType>> = { B: bool, I: i32, U: u32 };

function parameterType(pattern: string, generic: CType, argument: CType): CType {
  const lane = laneOf(generic)!;
  if (pattern === "T") return generic;
  if (pattern === "S") return lane;
  if (pattern === "V") return lanesType(lane, Math.max(2, lanesIn(argument)));
  if (pattern === "X") return laneOf(argument)?.family === "int" ? argument : i32;
  if (pattern in SAME_SHAPE) return withLane(generic, SAME_SHAPE[pattern]!);
  return CORE_TYPES.get(pattern) ?? EXPLICIT_TYPES.get(pattern)!;
}

/** The overloads that might suit. A type of 8, 16 or 64 bits is tried only if an argument has it. */
export function instancesOf(row: BuiltIn, types: readonly CType[]): Instance[] {
  if (row.parameters.length !== types.length) return [];
  const instance = (generic: CType): Instance => ({
    row,
    parameters: row.parameters.map(({ pattern, direction }, at) => {
      return { direction, type: parameterType(pattern, generic, types[at]!) };
    }),
  });
  const shape = types[row.parameters.findIndex(({ pattern }) => pattern === "T")];
  if (!shape) return [instance(f32)];
  if (!row.generic.shapes.includes(shape.kind)) return [];
  const candidates = new Set([i32, u32, f32, f64, ...types.flatMap((type) => laneOf(type) ?? [])]);
  const admitted = (row.generic.listed ?? [...candidates]).filter(row.generic.lanes);
  return admitted.map((lane) => instance(withLane(shape, lane)));
}

export function callBuiltIn(
  front: GlslFrontEnd,
  name: string,
  { row, parameters }: Instance,
  args: readonly Operand[],
): Operand {
  if (row.extensions) front.profile.require(`${name}()`, row.extensions);
  const values = parameters.flatMap(({ type, direction }, at) => {
    const argument = args[at]!;
    if (direction === "out") return [];
    if (direction === "in") return [front.convert(front.read(argument), type).value];
    const space = "place" in argument ? spaceOf(argument.place.pointer) : undefined;
    if (space !== "storage" && space !== "workgroup") {
      throw invalid(`${name}() works only on a buffer or on shared memory`);
    }
    const cell = name === "atomicLoad" ? (argument as LValue) : writable(argument);
    return [cell.place.pointer];
  });
  const emitted = row.emit(front.b, values as unknown as Arguments) ?? undefined;
  const [result, ...outputs] = [emitted].flat();
  const targets = args.filter((_, at) => parameters[at]!.direction === "out");
  for (const [at, target] of targets.entries()) {
    front.write(writable(target), front.convert(numeric(outputs[at]!), target.type).value);
  }
  return result ? numeric(result) : NOTHING;
}
