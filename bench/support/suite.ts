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
