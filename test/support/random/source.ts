import { maxOf, minOf, type Scalar, toScalar } from "../../../src/ir/scalar.js";
import type { ScalarType } from "../../../src/ir/types.js";

/** A seeded source of choices: a Weyl sequence through MurmurHash3's finaliser. */
export class Random {
  private state: number;

  constructor(seed: number) {
    this.state = Math.imul(seed, 0x2c1b3c6d);
  }

  word(): number {
    this.state = (this.state + 0x9e3779b9) | 0;
    let mixed = Math.imul(this.state ^ (this.state >>> 16), 0x85ebca6b);
    mixed = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
    return (mixed ^ (mixed >>> 16)) >>> 0;
  }

  below(limit: number): number {
    return Math.floor((this.word() / 2 ** 32) * limit);
  }

  /** Both ends are included. */
  between(low: number, high: number): number {
    return low + this.below(high - low + 1);
  }

  chance(probability: number): boolean {
    return this.word() < probability * 2 ** 32;
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.below(choices.length)]!;
  }

  /** Runs one action. Each has a weight, which may be false for "never". */
  weighted<T>(actions: readonly [weight: number | false, action: () => T][]): T {
    let left = this.below(actions.reduce((total, [weight]) => total + Number(weight), 0));
    for (const [weight, action] of actions) {
      left -= Number(weight);
      if (left < 0) return action();
    }
    throw new Error("nothing to choose from");
  }

  list<T>(low: number, high: number, make: (index: number) => T): T[] {
    return Array.from({ length: this.between(low, high) }, (_, index) => make(index));
  }

  /** As often an edge case or a small number as not. */
  integer(type: ScalarType): Scalar {
    const bits = this.weighted<bigint>([
      [3, () => this.pick(edgeIntegers(type))],
      [3, () => BigInt(this.between(-3, 12))],
      [1, () => 1n << BigInt(this.below(type.bits))],
      [3, () => (BigInt(this.word()) << 32n) | BigInt(this.word())],
    ]);
    return toScalar(type, bits);
  }
}

export function edgeIntegers(type: ScalarType): bigint[] {
  const [min, max, bits] = [minOf(type), maxOf(type), BigInt(type.bits)];
  const half = 1n << (bits / 2n);
  return [0n, 1n, 2n, -1n, -2n, min, min + 1n, max, max >> 1n, half, half - 1n, bits, bits - 1n];
}
