/** The GL_KHR_shader_subgroup extensions, and the ARB ones that came before them. */
import { COMBINERS, type Combiner } from "../../../ir/attributes.js";
import type { Builder } from "../../../ir/builder.js";
import type { Value } from "../../../ir/module.js";
import type { OpName } from "../../../ir/ops/table.js";
import { u32, u64, vectorOf } from "../../../ir/types.js";
import { countBallotWithin, inverseBallot } from "../../common/formulas.js";
import { ANY_SUBGROUP } from "../profile.js";
import {
  ANY,
  BITS,
  type BuiltIn,
  constantArgument,
  direct,
  fixed,
  fromExtension,
  type Generic,
  NUMBERS,
  op,
  type Table,
  takes,
} from "./signature.js";

const KHR = "GL_KHR_shader_subgroup_";

/** A function for each way of combining, named by `prefix` and then `Add`, `Mul` and so on. */
function combining(prefix: string, row: (generic: Generic, combine: Combiner) => BuiltIn): Table {
  const entries = COMBINERS.map((combine) => {
    const name = prefix + combine[0]!.toUpperCase() + combine.slice(1);
    return [name, row(["and", "or", "xor"].includes(combine) ? BITS : NUMBERS, combine)];
  });
  return Object.fromEntries(entries);
}

function whole(prefix: string, name: OpName): Table {
  return combining(prefix, (generic, combine) => takes(generic, "T", op(name, { combine })));
}

function ofBallot(compute: (b: Builder, ballot: Value) => Value): BuiltIn {
  return fixed("uvec4", (b, [ballot]) => compute(b, ballot));
}

/** The ARB's ballots are 64-bit integers. */
export function narrowBallot(b: Builder, ballot: Value): Value {
  const words = b.generate(vectorOf(u32, 2), (word) => b.extract(ballot, word));
  return b.bitcast(words, u64);
}

export const SUBGROUP: Table = {
  ...fromExtension(ANY_SUBGROUP, direct(ANY, "", "subgroupElect:subgroup.elect")),
  ...fromExtension(`${KHR}vote`, {
    ...direct(ANY, "bool", "subgroupAll:subgroup.all subgroupAny:subgroup.any"),
    subgroupAllEqual: takes(ANY, "T", op("subgroup.allEqual")),
  }),
  ...fromExtension(`${KHR}ballot`, {
    subgroupBroadcast: takes(ANY, "T, uint", op("subgroup.broadcast")),
    subgroupBroadcastFirst: takes(ANY, "T", op("subgroup.broadcastFirst")),
    subgroupBallot: fixed("bool", op("subgroup.ballot")),
    subgroupInverseBallot: ofBallot(inverseBallot),
    subgroupBallotBitExtract: fixed("uvec4, uint", op("ballot.bit")),
    subgroupBallotBitCount: fixed("uvec4", op("ballot.bitCount")),
    subgroupBallotInclusiveBitCount: ofBallot((b, ballot) =>
      countBallotWithin(b, ballot, "laneMaskLe"),
    ),
    subgroupBallotExclusiveBitCount: ofBallot((b, ballot) =>
      countBallotWithin(b, ballot, "laneMaskLt"),
    ),
    subgroupBallotFindLSB: fixed("uvec4", op("ballot.findLsb")),
    subgroupBallotFindMSB: fixed("uvec4", op("ballot.findMsb")),
  }),
  ...fromExtension(`${KHR}shuffle`, {
    subgroupShuffle: takes(ANY, "T, uint", op("subgroup.shuffle")),
    subgroupShuffleXor: takes(ANY, "T, uint", op("subgroup.shuffleXor")),
  }),
  ...fromExtension(`${KHR}shuffle_relative`, {
    subgroupShuffleUp: takes(ANY, "T, uint", op("subgroup.shuffleUp")),
    subgroupShuffleDown: takes(ANY, "T, uint", op("subgroup.shuffleDown")),
  }),
  ...fromExtension(`${KHR}arithmetic`, {
    ...whole("subgroup", "subgroup.reduce"),
    ...whole("subgroupInclusive", "subgroup.inclusiveScan"),
    ...whole("subgroupExclusive", "subgroup.exclusiveScan"),
  }),
  ...fromExtension(
    `${KHR}clustered`,
    combining("subgroupClustered", (generic, combine) => {
      return takes(generic, "T, uint", (b, [value, size]) => {
        const cluster = constantArgument(b, size, "a cluster's size");
        return b.op("subgroup.reduce", [value], { combine, cluster });
      });
    }),
  ),
  ...fromExtension(`${KHR}quad`, {
    subgroupQuadBroadcast: takes(ANY, "T, uint", op("subgroup.quadBroadcast")),
    subgroupQuadSwapHorizontal: takes(ANY, "T", op("subgroup.quadSwap", { index: 0 })),
    subgroupQuadSwapVertical: takes(ANY, "T", op("subgroup.quadSwap", { index: 1 })),
    subgroupQuadSwapDiagonal: takes(ANY, "T", op("subgroup.quadSwap", { index: 2 })),
  }),
  ...fromExtension(`${KHR}rotate`, {
    subgroupRotate: takes(ANY, "T, uint", op("subgroup.rotate")),
    subgroupClusteredRotate: takes(ANY, "T, uint, uint", (b, [value, delta, size]) => {
      const cluster = constantArgument(b, size, "a cluster's size");
      return b.op("subgroup.rotate", [value, delta], { cluster });
    }),
  }),

  ...fromExtension("GL_ARB_shader_ballot", {
    ballotARB: fixed("bool", (b, [vote]) => narrowBallot(b, b.op("subgroup.ballot", [vote]))),
    readInvocationARB: takes(NUMBERS, "T, uint", op("subgroup.shuffle")),
    readFirstInvocationARB: takes(NUMBERS, "T", op("subgroup.broadcastFirst")),
  }),
  ...Object.fromEntries(
    ["", "ARB"].flatMap((suffix) => [
      [`anyInvocation${suffix}`, fixed("bool", op("subgroup.any"))],
      [`allInvocations${suffix}`, fixed("bool", op("subgroup.all"))],
      [`allInvocationsEqual${suffix}`, fixed("bool", op("subgroup.allEqual"))],
    ]),
  ),
};
