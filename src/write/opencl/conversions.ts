/** Conversions in OpenCL C. Those of f16 go through memory, which every device allows. */
import { bool, f16, f32, f64, laneCount, laneType, type Type, withLanes } from "../../ir/types.js";
import type { Spelling } from "../text/dialect.js";
import { atom, call, compare, type Expression } from "../text/expression.js";
import type { OpenClDialect } from "./dialect.js";

export type OpenClSpelling = Spelling<OpenClDialect>;

function lanesSuffix(type: Type): string {
  return type.kind === "vector" ? String(type.length) : "";
}

export function fromHalf(dialect: OpenClDialect, type: Type, value: Expression): Expression {
  const lanes = lanesSuffix(type);
  const name = dialect.helper(
    `float${lanes} hd_f16_to_float${lanes}(${dialect.typeName(type)} a)`,
    `return vload_half${lanes}(0, (const half*)&a);`,
  );
  return call(name, value);
}

/** From f32 or f64. */
export function toHalf(dialect: OpenClDialect, from: Type, value: Expression): Expression {
  const [source, result] = [from, withLanes(from, f16)].map((type) => dialect.typeName(type));
  const name = dialect.helper(
    `${result} hd_${source}_to_f16(${source} a)`,
    `${result} bits;`,
    `vstore_half${lanesSuffix(from)}_rte(a, 0, (half*)&bits);`,
    "return bits;",
  );
  return call(name, value);
}

export const convert: OpenClSpelling = (
  [value],
  { args, result: { type }, attributes },
  dialect,
) => {
  const [given, to] = [args[0]!.type, laneType(type)];
  if (given === type) return value;
  const wasHalf = laneType(given) === f16;
  const [from, source] = wasHalf
    ? [withLanes(given, f32), fromHalf(dialect, given, value)]
    : [given, value];
  if (from === type) return source;
  if (to === bool) return compare(source, "!=", atom("0"), false);
  if (to === f16) {
    const wide = laneType(from) === f64 ? from : withLanes(from, f32);
    return toHalf(dialect, wide, wide === from ? source : dialect.cast(wide, source));
  }
  const saturates =
    laneType(from).family === "float" && to.family === "int" && !attributes.unchecked;
  return saturates
    ? call(`convert_${dialect.typeName(type)}_sat`, source)
    : dialect.cast(type, source);
};

export const bitcast: OpenClSpelling = ([value], { args, result: { type } }, dialect) => {
  const ints = [args[0]!.type, type].every(
    (t) => laneCount(t) === 1 && laneType(t).family === "int",
  );
  return ints ? dialect.cast(type, value) : call(`as_${dialect.libraryName(type)}`, value);
};

export const quantizeToF16: OpenClSpelling = ([value], _, dialect) => {
  const rounded = fromHalf(dialect, f16, toHalf(dialect, f32, atom("a")));
  const name = dialect.helper(
    "float hd_quantize(float a)",
    `const float rounded = ${rounded.text};`,
    "return fabs(rounded) < 0x1p-14f ? copysign(0.0f, rounded) : rounded;",
  );
  return call(name, value);
};
