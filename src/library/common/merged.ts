/**
 * `{ ...a, ...b }`, for the objects that every call makes. V8 takes up to twenty times as long over a
 * literal that starts with a spread, which would cost more than the launch itself.
 */
export function merged<A extends object, B extends object, C extends object, D extends object>(
  ...parts: [A, B, C?, D?]
): A & B & C & D {
  return Object.assign({}, ...parts);
}
