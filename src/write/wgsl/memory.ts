/** The spellings of ops that reach or order memory. */
import { ordersMemory } from "../../ir/attributes.js";
import { definitionOf, type Global, rootOf, type Value } from "../../ir/module.js";
import { pointeeOf, type Type } from "../../ir/types.js";
import { atom, call, type Expression, postfix, prefix, subscript } from "../text/expression.js";
import { LANE_NAMES } from "../text/spellings.js";
import type { Context, WgslSpelling } from "./context.js";

export function part(context: Context, whole: Expression, type: Type, index: number): Expression {
  if (type.kind === "struct") return postfix(whole, `.${context.types.memberNames(type)[index]}`);
  return postfix(whole, type.kind === "vector" ? `.${LANE_NAMES[index]}` : `[${index}]`);
}

/** A place remembers the indices on the way to it. */
interface Place extends Expression {
  readonly indices?: readonly Expression[];
}

function indicesOf(place: Place): readonly Expression[] {
  return place.indices ?? [];
}

export const element: WgslSpelling = ([base, index], { args }, context): Place => {
  const [pointer, at] = args as [Value, Value];
  const { text, rank } =
    at.kind === "scalar"
      ? part(context, base, pointeeOf(pointer.type), Number(at.value))
      : subscript(base, index);
  return { text, rank, indices: [...indicesOf(base), index] };
};

export const member: WgslSpelling = ([base], { args, attributes }, context): Place => {
  const { text, rank } = part(context, base, pointeeOf(args[0]!.type), attributes.index!);
  return { text, rank, indices: indicesOf(base) };
};

export const load: WgslSpelling = ([place], instruction, { uniformLoads }) => {
  return uniformLoads.has(instruction) ? call("workgroupUniformLoad", prefix("&", place)) : place;
};

/** A built-in function whose first operand is a pointer. */
export function onPointer(name: string): WgslSpelling {
  return ([place, ...others]) => call(name, prefix("&", place), ...others);
}

/** Every barrier orders some memory, so one that need not takes the cheaper kind. */
export const barrier: WgslSpelling = (_, { attributes: { memory } }) => {
  if (memory === "all") return atom("storageBarrier(); workgroupBarrier()");
  return call(ordersMemory(memory, "storage") ? "storageBarrier" : "workgroupBarrier");
};

/** The place that `pointer` names, with a parameter for each index. No other name ends in `_`. */
function parameterize(context: Context, pointer: Value, parameters: string[]): Expression {
  if (pointer.kind === "global") return atom(context.nameOf(pointer));
  const { op, args, attributes } = definitionOf(pointer)!;
  const base = parameterize(context, args[0]!, parameters);
  if (op === "member") return part(context, base, pointeeOf(args[0]!.type), attributes.index!);
  const name = `i${parameters.length}_`;
  parameters.push(`${name}: ${context.types.name(args[1]!.type)}`);
  return subscript(base, atom(name));
}

/**
 * WGSL's own may fail for no reason, so it is tried until it works or finds another value. Not every
 * implementation lets a function take a pointer to shared memory, so the helper takes the indices.
 */
export const compareExchange: WgslSpelling = ([place, expected, value], instruction, context) => {
  const [pointer, parameters] = [instruction.args[0]!, [] as string[]];
  const cell = parameterize(context, pointer, parameters).text;
  const type = context.types.name(instruction.result.type);
  const signature = `(${[...parameters, `expected_: ${type}`, `value_: ${type}`].join(", ")})`;
  const attempt = `atomicCompareExchangeWeak(&${cell}, expected_, value_)`;
  const define = (): [string, ...string[]] => [
    `${signature} -> ${type}`,
    `var found_ = ${attempt};`,
    "while !found_.exchanged && found_.old_value == expected_ {",
    `  found_ = ${attempt};`,
    "}",
    "return found_.old_value;",
  ];
  const wanted = `compare_exchange_${context.nameOf(rootOf(pointer) as Global)}`;
  const helper = context.helper(wanted, define, cell + signature);
  return call(helper, ...indicesOf(place), expected, value);
};
