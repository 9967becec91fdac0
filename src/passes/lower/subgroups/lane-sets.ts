/** Ballots at a known subgroup size. Up to 32 lanes, only their first word is ever computed. */
import { UNCHECKED } from "../../../ir/attributes.js";
import type { Builder } from "../../../ir/builder.js";
import { constant, TRUE } from "../../../ir/constants.js";
import type { Instruction, Value } from "../../../ir/module.js";
import { BALLOT, lanesBelow } from "../../../ir/ops/invocation.js";
import { u32 } from "../../../ir/types.js";

/** A set of lanes is a u32 where that holds the subgroup, and else a whole ballot. */
export class LaneSets {
  private readonly oneWord: boolean;

  constructor(
    private readonly b: Builder,
    private readonly size: number,
  ) {
    this.oneWord = size <= 32;
  }

  active(): Value {
    const ballot = this.b.op("subgroup.ballot", [TRUE]);
    return this.oneWord ? this.b.extract(ballot, 0) : ballot;
  }

  whole(): Value {
    const { b, size } = this;
    return this.oneWord ? constant(u32, 2 ** size - 1) : lanesBelow(b, constant(u32, size));
  }

  below(lane: Value): Value {
    const { b } = this;
    if (!this.oneWord) return lanesBelow(b, lane);
    return b.sub(b.op("shl", [constant(u32, 1), lane], UNCHECKED), 1);
  }

  /** The lanes below `lane`, and `lane` itself. */
  through(lane: Value): Value {
    const { b } = this;
    if (!this.oneWord) return lanesBelow(b, b.add(lane, 1));
    return b.sub(b.op("shl", [constant(u32, 2), lane], UNCHECKED), 1);
  }

  count(set: Value): Value {
    return this.b.op(this.oneWord ? "popcount" : "ballot.bitCount", [set]);
  }

  highest(set: Value): Value {
    return this.b.op(this.oneWord ? "findMsb" : "ballot.findMsb", [set]);
  }
}

export function ballotOfWords(b: Builder, words: readonly Value[]): Value {
  return b.generate(BALLOT, (index) => words[index] ?? constant(u32, 0));
}

/** The lane masks and the `ballot.*` ops, for a subgroup of up to 32 lanes. */
export function expandOnOneWord(
  b: Builder,
  { op, args }: Instruction,
  size: number,
): Value | undefined {
  const sets = new LaneSets(b, size);
  const lane = (): Value => b.op("laneId", []);
  const inSubgroup = (word: Value): Value => (size === 32 ? word : b.and(word, sets.whole()));
  const word = (): Value => inSubgroup(b.extract(args[0]!, 0));
  switch (op) {
    case "laneMaskEq":
      return ballotOfWords(b, [b.op("shl", [constant(u32, 1), lane()], UNCHECKED)]);
    case "laneMaskLt":
      return ballotOfWords(b, [sets.below(lane())]);
    case "laneMaskLe":
      return ballotOfWords(b, [sets.through(lane())]);
    case "laneMaskGt":
      return ballotOfWords(b, [inSubgroup(b.not(sets.through(lane())))]);
    case "laneMaskGe":
      return ballotOfWords(b, [inSubgroup(b.not(sets.below(lane())))]);
    case "ballot.bitCount":
      return b.op("popcount", [word()]);
    case "ballot.findLsb":
      return b.op("findLsb", [word()]);
    case "ballot.findMsb":
      return b.op("findMsb", [word()]);
    default:
      return undefined;
  }
}
