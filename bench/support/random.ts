/** Inputs that are the same on every run. */

export function randomWords(length: number): Uint32Array {
  let state = length;
  return new Uint32Array(length).map(() => {
    state = Math.imul(state, 1664525) + 1013904223;
    return Math.imul(state ^ (state >>> 15), 0x2c1b3c6d) ^ (state >>> 12);
  });
}

/** From 0 to 1. */
export function randomFloats(length: number): Float32Array {
  const words = randomWords(length);
  return new Float32Array(length).map((_, at) => words[at]! / 2 ** 32);
}
