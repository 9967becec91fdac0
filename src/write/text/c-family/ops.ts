/** The ops that GLSL, OpenCL C and MSL spell alike, and the makings of the others. */
import { HeddleError } from "../../../ir/error.js";
import type { Instruction } from "../../../ir/module.js";
import {
  isBool,
  isFloat,
  laneCount,
  laneType,
  type ScalarType,
  type StructType,
  type Type,
  u32,
} from "../../../ir/types.js";
import type { OpEntry, OpMap, Spelling } from "../dialect.js";
import {
  atom,
  call,
  compare,
  conditional,
  type Expression,
  infix,
  not,
  type Operator,
  postfix,
  prefix,
} from "../expression.js";
import { type CFamilyDialect, LANE_NAMES } from "./base.js";
import { escapeFormat, plain } from "./literals.js";

type Shared = Spelling<CFamilyDialect>;

export function operandLane({ args }: Instruction): ScalarType {
  return laneType(args[0]!.type);
}

export function named(name: string): Shared {
  return (operands) => call(name, ...operands);
}

/** Spelled where the first operand's lanes pass the test, and expanded elsewhere. */
export function onLanes<D>(test: (lane: ScalarType) => boolean, spell: Spelling<D>): OpEntry<D> {
  return { when: (instruction) => test(operandLane(instruction)), spell };
}

export function onFloats<D>(spell: Spelling<D>): OpEntry<D> {
  return onLanes(isFloat, spell);
}

export function onFloatVectors<D>(spell: Spelling<D>): OpEntry<D> {
  return { when: ({ args }) => args[0]!.type.kind === "vector" && isFloat(args[0]!.type), spell };
}

export function floatOr<D>(float: Spelling<D>, other: Spelling<D>): Spelling<D> {
  return (operands, instruction, dialect) => {
    return (isFloat(instruction.args[0]!.type) ? float : other)(operands, instruction, dialect);
  };
}

export function vectorOr<D>(vector: Spelling<D>, other: Spelling<D>): Spelling<D> {
  return (operands, instruction, dialect) => {
    const spell = instruction.args[0]!.type.kind === "vector" ? vector : other;
    return spell(operands, instruction, dialect);
  };
}

export function refuse({ location }: Instruction, reason: string, hint?: string): never {
  throw new HeddleError("unsupported", reason, { location, hint });
}

export function operator(symbol: Operator): Shared {
  return ([left, right], { result }, dialect) => {
    return dialect.narrowed(result.type, infix(left, symbol, right));
  };
}

export function comparison(symbol: "<" | "<=" | ">" | ">=" | "==" | "!="): Shared {
  return ([left, right], { args }) => compare(left, symbol, right, !isFloat(args[0]!.type));
}

/** As `int`, the product of two u16 could overflow. */
export const promotingProduct: Shared = ([left, right], { result: { type } }, dialect) => {
  const widen = type.kind === "scalar" && type.name === "u16";
  return dialect.narrowed(type, infix(widen ? dialect.cast(u32, left) : left, "*", right));
};

export function bitwise(symbol: Operator, logical: Operator): Shared {
  return (operands, instruction, dialect) => {
    return operator(isBool(instruction.result.type) ? logical : symbol)(
      operands,
      instruction,
      dialect,
    );
  };
}

export const invert: Shared = ([value], { result: { type } }, dialect) => {
  return isBool(type) ? not(value) : dialect.narrowed(type, prefix("~", value));
};

export const choose: Shared = ([test, ifTrue, ifFalse]) => conditional(test, ifTrue, ifFalse);

function shift(symbol: "<<" | ">>"): Shared {
  return ([value, count], { args, result }, dialect) => {
    return dialect.narrowed(result.type, infix(value, symbol, plain(args[1]!, count)));
  };
}

/** A lane of a vector, which remembers the vector so that lanes can join in a swizzle. */
interface Lane extends Expression {
  readonly vector: Expression;
  readonly lane: string;
}

export function laneOf(vector: Expression, index: number): Expression {
  const lane = LANE_NAMES[index]!;
  const spelled: Lane = { ...postfix(vector, `.${lane}`), vector, lane };
  return spelled;
}

/** `construct`, for a language that has swizzles. */
export const swizzleOrConstruct: Shared = (parts, { result: { type } }, dialect) => {
  const lanes = parts as readonly Partial<Lane>[];
  const vector = type.kind === "vector" ? lanes[0]!.vector : undefined;
  if (vector && lanes.every((lane) => lane.vector?.text === vector.text)) {
    return postfix(vector, `.${lanes.map(({ lane }) => lane).join("")}`);
  }
  return dialect.construct(type, parts);
};

/** One part stands for all the lanes of a vector, where they are the same. */
export function distinctParts(type: Type, parts: readonly Expression[]): readonly Expression[] {
  const repeats = type.kind === "vector" && parts.every(({ text }) => text === parts[0]!.text);
  return repeats ? parts.slice(0, 1) : parts;
}

export function memberOf(
  dialect: CFamilyDialect,
  whole: Expression,
  type: StructType,
  index: number,
): Expression {
  return postfix(whole, `.${dialect.membersOf(type)[index]}`);
}

/** The arguments of a `printf`. `show` gives the conversion and the argument for one scalar. */
export function printArguments(
  operands: readonly Expression[],
  { args, attributes }: Instruction,
  show: (type: ScalarType, value: Expression) => [format: string, value: Expression],
): Expression[] {
  const pieces = attributes.text!.map(escapeFormat);
  const shown = args.map(({ type }, at) => {
    return Array.from({ length: laneCount(type) }, (_, lane) => {
      const value = type.kind === "vector" ? laneOf(operands[at]!, lane) : operands[at]!;
      return show(laneType(type), value);
    });
  });
  const formats = shown.map(
    (lanes, at) => lanes.map(([format]) => format).join(", ") + pieces[at + 1],
  );
  const values = shown.flat().map(([, value]) => value);
  return [atom(`"${pieces[0]}${formats.join("")}\\n"`), ...values];
}

export const COMMON_OPS = {
  add: operator("+"),
  sub: operator("-"),
  div: operator("/"),
  mod: "expand",
  neg: ([value], { result }, dialect) => dialect.narrowed(result.type, prefix("-", value)),
  clamp: { when: ({ attributes }) => Boolean(attributes.unchecked), spell: named("clamp") },
  eq: comparison("=="),
  ne: comparison("!="),
  lt: comparison("<"),
  le: comparison("<="),
  gt: comparison(">"),
  ge: comparison(">="),

  and: bitwise("&", "&&"),
  or: bitwise("|", "||"),
  xor: bitwise("^", "!="),
  not: invert,
  shl: shift("<<"),
  shr: shift(">>"),

  floor: named("floor"),
  ceil: named("ceil"),
  trunc: named("trunc"),
  fma: named("fma"),
  sqrt: named("sqrt"),
  exp: named("exp"),
  exp2: named("exp2"),
  log: named("log"),
  log2: named("log2"),
  pow: named("pow"),
  sin: named("sin"),
  cos: named("cos"),
  tan: named("tan"),
  asin: named("asin"),
  acos: named("acos"),
  atan: named("atan"),
  sinh: named("sinh"),
  cosh: named("cosh"),
  tanh: named("tanh"),
  asinh: named("asinh"),
  acosh: named("acosh"),
  atanh: named("atanh"),
  radians: "expand",
  degrees: "expand",
  step: named("step"),
  // The languages' own is undefined for edges in falling order.
  smoothstep: "expand",
  isNan: named("isnan"),
  isInf: named("isinf"),
  ldexp: named("ldexp"),

  pack4x8snorm: "expand",
  pack4x8unorm: "expand",
  pack2x16snorm: "expand",
  pack2x16unorm: "expand",
  unpack4x8snorm: "expand",
  unpack4x8unorm: "expand",
  unpack2x16snorm: "expand",
  unpack2x16unorm: "expand",
  pack2x16float: "expand",
  unpack2x16float: "expand",
  dot4I8Packed: "expand",
  dot4U8Packed: "expand",

  insert: "expand",
  insertAt: "expand",

  dot: onFloatVectors(named("dot")),
  length: onFloatVectors(named("length")),
  distance: onFloatVectors(named("distance")),
  normalize: onFloatVectors(named("normalize")),
  cross: onFloatVectors(named("cross")),
  faceForward: "expand",
  reflect: "expand",
  refract: "expand",

  "pointer.offset": "lowered",
  "pointer.cast": "lowered",
  "pointer.equal": "lowered",
  "pointer.difference": "lowered",

  "subgroup.rotate": "expand",
  "ballot.findLsb": "expand",
  "ballot.findMsb": "expand",
  "warp.ballot": "lowered",
  "warp.shuffle": "lowered",
  "warp.shuffleXor": "lowered",
  "warp.shuffleUp": "lowered",
  "warp.shuffleDown": "lowered",
  "warp.sync": "lowered",
} satisfies Partial<OpMap<CFamilyDialect>>;
