/** The types that a buffer's elements can have, and the typed arrays that hold them. */
import { HeddleError } from "../ir/error.js";
import { SCALARS, type ScalarName } from "../ir/types.js";

export type ElementType = Exclude<ScalarName, "bool">;

/** An f16 is held as its bits. */
export const ARRAY_TYPES = {
  i8: Int8Array,
  u8: Uint8Array,
  i16: Int16Array,
  u16: Uint16Array,
  i32: Int32Array,
  u32: Uint32Array,
  i64: BigInt64Array,
  u64: BigUint64Array,
  f16: Uint16Array,
  f32: Float32Array,
  f64: Float64Array,
} as const satisfies Record<ElementType, unknown>;

export type ArrayOf<Type extends ElementType> = (typeof ARRAY_TYPES)[Type]["prototype"];

/** By tag, since an array from another realm is no instance of this realm's classes. */
const TYPES_BY_TAG = new Map<unknown, ElementType>([
  ...Object.entries(ARRAY_TYPES).map(([type, { name }]) => [name, type as ElementType] as const),
  ["Uint16Array", "u16"],
  ["Float16Array", "f16"],
  ["Uint8ClampedArray", "u8"],
]);

export function elementTypeOf(data: unknown): ElementType | undefined {
  return TYPES_BY_TAG.get((data as Uint8Array | undefined)?.[Symbol.toStringTag]);
}

export function checkElementType(type: ElementType): ElementType {
  if (typeof type === "string" && Object.hasOwn(ARRAY_TYPES, type)) return type;
  const names = Object.keys(ARRAY_TYPES).map((name) => `"${name}"`);
  throw new HeddleError("argument", `a buffer's type must be one of ${names.join(", ")}`);
}

export function bytesOf({ buffer, byteOffset, byteLength }: ArrayBufferView): Uint8Array {
  return new Uint8Array(buffer, byteOffset, byteLength);
}

/** Whether data of one type may stand for another: bytes for any, and either sign for the other. */
export function holds(given: ElementType, wanted: ElementType): boolean {
  if (given === wanted || given === "u8" || (given === "u16" && wanted === "f16")) return true;
  const [from, to] = [SCALARS[given], SCALARS[wanted]];
  return from.family === "int" && to.family === "int" && from.bits === to.bits;
}
