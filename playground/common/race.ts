import type { RaceOptions } from "./messages.js";

const SHORTEST = 2 ** 10;

/** The lengths of the arrays that a race sorts. */
export function lengthsOf({ longest }: RaceOptions): number[] {
  const lengths: number[] = [];
  for (let length = SHORTEST; length <= longest; length *= 4) lengths.push(length);
  return lengths;
}
