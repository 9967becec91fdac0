/** The ops on lanes that need no other op, from which the rest are built. */
import type { ScalarType } from "../../ir/types.js";
import { type Code, hasOp, op, shuffle } from "./code.js";
import { type Gang, isUniform, type Lanes, scalar, scalarClass, vectorClass } from "./gang.js";

/** The instruction for a type or a kind of vector, with a sign if it takes one. */
export function spelling(prefix: string, name: string, { signed }: ScalarType): string | undefined {
  return [`${prefix}.${name}`, `${prefix}.${name}_${signed ? "s" : "u"}`].find(hasOp);
}

export function byLane(
  gang: Gang,
  type: ScalarType,
  args: Lanes[],
  code: (args: Code[]) => Code,
): Lanes {
  const lane = (index: number): Code => code(args.map((arg) => gang.lane(arg, index)));
  return args.every(isUniform) ? gang.scalar(type, lane(0)) : gang.fromLanes(type, lane);
}

export function byVector(gang: Gang, type: ScalarType, args: Lanes[], name: string): Lanes {
  const vectors = args.map((arg) => gang.vectors(arg));
  return gang.vector(type, (at) => op(name, ...vectors.map((parts) => parts[at]!)));
}

/** An op that WebAssembly has under the same name, at least for scalars. */
export function direct(gang: Gang, name: string, args: Lanes[]): Lanes {
  const { type } = args[0]!;
  const vector = spelling(vectorClass(type), name, type);
  if (vector && !args.every(isUniform)) return byVector(gang, type, args, vector);
  return byLane(gang, type, args, (lanes) => op(spelling(scalarClass(type), name, type)!, lanes));
}

/** The same register, seen as another type that is held in the same way. */
export function retype(value: Lanes, type: ScalarType): Lanes {
  const { form, parts, offsets } = value;
  return { type, form, parts, offsets };
}

export function select(gang: Gang, condition: Lanes, ifTrue: Lanes, ifFalse: Lanes): Lanes {
  const { type } = ifTrue;
  if (condition.constant) return condition.constant.value ? ifTrue : ifFalse;
  if ([condition, ifTrue, ifFalse].every(isUniform)) {
    return gang.scalar(type, op("select", ifTrue.parts, ifFalse.parts, condition.parts));
  }
  const [masks, yes, no] = [gang.vectors(condition), gang.vectors(ifTrue), gang.vectors(ifFalse)];
  return gang.vector(type, (at) => {
    const half = at % 2 === 0 ? "low" : "high";
    const mask = type.bits === 64 ? op(`i64x2.extend_${half}_s`, masks[at >> 1]!) : masks[at]!;
    if (ifFalse.constant?.bits === 0n) return op("v128.and", yes[at]!, mask);
    return op("v128.bitselect", yes[at]!, no[at]!, mask);
  });
}

export function lowWords(gang: Gang, { parts }: Lanes, type: ScalarType): Lanes {
  return gang.vector(type, (at) => shuffle(parts[at * 2]!, parts[at * 2 + 1]!, [0, 2, 4, 6]));
}

/** An integer as a float of its width, or the reverse. */
export function reinterpret(gang: Gang, value: Lanes, to: ScalarType): Lanes {
  if (!isUniform(value)) return retype(gang.asVector(value), to);
  return scalar(to, op(`${scalarClass(to)}.reinterpret`, value.parts));
}
