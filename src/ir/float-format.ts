/** The shape of the IEEE 754 formats f16, f32 and f64. */
import type { ScalarType } from "./types.js";

const FRACTION_BITS: Readonly<Record<number, number>> = { 16: 10, 32: 23, 64: 52 };

/** Without the leading bit, which is not stored. */
export function fractionBits({ bits }: ScalarType): number {
  return FRACTION_BITS[bits]!;
}

/** Also the exponent of the largest finite value. */
export function exponentBias(type: ScalarType): number {
  const exponentBits = type.bits - 1 - fractionBits(type);
  return 2 ** (exponentBits - 1) - 1;
}

export function largestFinite(type: ScalarType): number {
  return (2 - 2 ** -fractionBits(type)) * 2 ** exponentBias(type);
}
