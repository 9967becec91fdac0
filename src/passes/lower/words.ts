/** Scalars and vectors as 32-bit words, and back. */
import type { Builder } from "../../ir/builder.js";
import type { Value } from "../../ir/module.js";
import { intType, laneType, type ScalarType, type Type, u32, vectorOf } from "../../ir/types.js";

/** A 64-bit number's low word, then its high word. */
export const PAIR = vectorOf(u32, 2);

/** The bits of a scalar of up to 32 bits, with zeros above them. */
export function scalarToWord(b: Builder, scalar: Value): Value {
  return b.convert(laneType(scalar.type).family === "bool" ? scalar : b.asUnsigned(scalar), u32);
}

/** Ignores the bits of `word` above the type's. */
export function scalarFromWord(b: Builder, word: Value, type: ScalarType): Value {
  if (type.family === "bool") return b.ne(word, 0);
  return b.bitcast(b.convert(word, intType(type.bits, false)), type);
}

/** Narrow lanes share words, the first lowest. */
export function toWords(b: Builder, value: Value): Value[] {
  const { size } = laneType(value.type);
  const lanes = b.lanes(value);
  if (size === 8) return lanes.flatMap((lane) => b.parts(b.bitcast(lane, PAIR)));
  const words: Value[] = [];
  lanes.forEach((lane, index) => {
    const [bits, shift] = [scalarToWord(b, lane), (index * size * 8) % 32];
    words.push(shift === 0 ? bits : b.or(words.pop()!, b.shl(bits, shift)));
  });
  return words;
}

export function fromWords(b: Builder, words: readonly Value[], type: Type): Value {
  const lane = laneType(type);
  return b.fromLanes(type, (index) => {
    const [at, shift] = [(index * lane.size) >> 2, (index * lane.size * 8) % 32];
    if (lane.size === 8) return b.bitcast(b.construct(PAIR, words.slice(at, at + 2)), lane);
    return scalarFromWord(b, shift === 0 ? words[at]! : b.shr(words[at]!, shift), lane);
  });
}

/** Moves a value of any lane type with `move`, which takes one 32-bit scalar at a time. */
export function moveAsWords(b: Builder, value: Value, move: (word: Value) => Value): Value {
  if (laneType(value.type).bits !== 32) {
    return fromWords(b, toWords(b, value).map(move), value.type);
  }
  const lanes = b.lanes(value).map(move);
  return b.fromLanes(value.type, (index) => lanes[index]!);
}
