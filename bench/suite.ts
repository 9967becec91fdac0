/** What every benchmark suite shares. Each result is a ratio to a peer in the same run. */

export interface Row {
  readonly name: string;
  readonly peer: string;
  /** Times in milliseconds, of work whose result was checked. */
  readonly oursMs: number;
  readonly peerMs: number;
  /** The least speed that is wanted, as a multiple of the peer's. */
  readonly target?: number;
  /** Such as a rate, or the hardware. */
  readonly note?: string;
}

/** Yields a string to say something, such as why it cannot run here. */
export type Suite = () => AsyncGenerator<Row | string>;

export function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)]!;
}

export function geometricMean(values: readonly number[]): number {
  return Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);
}

/** The median time of each contender. They take turns, so that drift in the clocks hits all alike. */
export async function race(
  contenders: readonly (() => Promise<number>)[],
  rounds = 15,
): Promise<number[]> {
  const times = contenders.map((): number[] => []);
  for (let round = -2; round < rounds; round++) {
    for (const [index, contender] of contenders.entries()) {
      const ms = await contender();
      if (round >= 0) times[index]!.push(ms);
    }
  }
  return times.map(median);
}
