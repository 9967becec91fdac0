/** An axis: where values lie along it, and its marks. */

const MOST_DIGITS = 17;

function finite(value: number): number {
  return Math.max(-Number.MAX_VALUE, Math.min(value, Number.MAX_VALUE));
}

/** Maps the least of `values` to `start`, and the greatest to `end`. */
export function scale(
  values: readonly number[],
  start: number,
  end: number,
): (value: number) => number {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  // Halves, as the distance between two f64s may overflow.
  return (value) => start + ((value / 2 - low / 2) / (high / 2 - low / 2 || 1)) * (end - start);
}

/** About `count` round numbers, from at or below `low` to at or above `high`. */
export function roundTicks(low: number, high: number, count: number): number[] {
  const rough = high / count - low / count || Math.abs(high) / count || 1 / count;
  const power = Math.max(10 ** Math.floor(Math.log10(rough)), Number.MIN_VALUE);
  const step = ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10) * power;
  const first = Math.floor(low / step);
  const length = Math.min(Math.max(Math.ceil(high / step) - first + 1, 2), 3 * count);
  return [...new Set(Array.from({ length }, (_, index) => finite((first + index) * step)))];
}

/** With as many digits as it takes to tell neighbours apart. */
export function labelsOf(ticks: readonly number[]): string[] {
  const largest = Math.max(...ticks.map(Math.abs));
  const step = Math.abs((ticks[1] ?? 0) - ticks[0]!);
  const needed = Math.ceil(Math.log10(largest / step)) + 1 || 1;
  const isExtreme = largest >= 1e15 || largest < 1e-3;
  const usual = largest >= 1e5 && needed <= 4 ? "compact" : "standard";
  const format = new Intl.NumberFormat("en", {
    notation: isExtreme ? "scientific" : usual,
    maximumSignificantDigits: Math.max(3, Math.min(needed, MOST_DIGITS)),
  });
  return ticks.map((tick) => (tick === 0 ? "0" : format.format(tick)));
}
