import { expect } from "vitest";
import { HeddleError } from "../../src/index.js";

function isLocated(error: unknown): boolean {
  return error instanceof HeddleError && (error.line !== undefined || error.code === "argument");
}

/** Reads `count` seeded mutants of `text`. Each must load, or fail with a place or a bad option. */
export function checkMutants(
  text: string,
  count: number,
  read: (text: string) => unknown,
  isFine = isLocated,
): void {
  let state = 1;
  const below = (limit: number): number => {
    state = (Math.imul(state, 1103515245) + 12345) >>> 0;
    return Math.floor((state / 2 ** 32) * limit);
  };
  const words = text.match(/[%\w.]+|\s+|./g)!;
  let refused = 0;
  for (let round = 0; round < count; round++) {
    const mutant = [...words];
    const at = below(words.length);
    const isWord = (word: string): boolean => /\w/.test(word);
    const alike = words.filter((word) => isWord(word) === isWord(words[at]!));
    const inserted = below(4) === 0 ? [] : [alike[below(alike.length)]!];
    mutant.splice(at, below(8) === 0 ? below(12) : 1, ...inserted);
    try {
      read(mutant.join(""));
    } catch (error) {
      if (!isFine(error)) throw new Error(`for this text:\n${mutant.join("")}`, { cause: error });
      refused++;
    }
  }
  expect(refused).toBeGreaterThan(0);
  expect(refused).toBeLessThan(count);
}
