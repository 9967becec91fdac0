/** `64, 64` or `64 x 64`. Gives nothing for any other text. */
export function readExtent(text: string): number[] | undefined {
  const counts = text
    .split(/[\s,x×]+/)
    .filter(Boolean)
    .map(Number);
  const areWhole = counts.every((count) => Number.isSafeInteger(count) && count >= 0);
  return areWhole && counts.length > 0 && counts.length <= 3 ? counts : undefined;
}

/** For a field of the form, which may be empty but not wrong. */
export function extentOf(field: string, text: string): number[] | undefined {
  const counts = readExtent(text);
  if (counts || text.trim() === "") return counts;
  throw new Error(`${field} takes one to three whole numbers, as in 64, 64, not "${text}"`);
}
