/** Subgroup operations: those of SPIR-V 1.3, and the KHR forms that came before them. */

import type { Combiner } from "../../../ir/attributes.js";
import { InvalidIr } from "../../../ir/invalid.js";
import type { Value } from "../../../ir/module.js";
import type { OpName } from "../../../ir/ops/table.js";
import { GroupOperation, Op, Scope } from "../../../spirv/enums.generated.js";
import { describeOpcode } from "../../../spirv/grammar.js";
import { unsupported } from "../../common/errors.js";
import { countBallotWithin, inverseBallot } from "../../common/formulas.js";
import { describeValue } from "../errors.js";
import type { Operation, Reading, Translator, Translators } from "../operation.js";
import { direct } from "./direct.js";

/** For an instruction whose first operand is a scope, which `translate` does not see. */
function scoped(translate: (it: Operation) => Value): Translator {
  return (it: Operation): Value => {
    const scope = it.constant(0);
    if (scope === Scope.Subgroup) return translate(it.skipping(1));
    const name = describeOpcode(it.instruction.opcode);
    throw unsupported(`${name} at ${describeValue(Scope, scope)} scope`);
  };
}

function withLane(op: OpName): (it: Operation) => Value {
  return (it: Operation): Value => it.b.op(op, [it.value(0), it.u32(1)]);
}

function unsupportedGroupOperation(operation: number): Error {
  return unsupported(`the group operation ${describeValue(GroupOperation, operation)}`);
}

function combining(combine: Combiner, reading: Reading): Translator {
  return scoped((it) => {
    const { b } = it;
    const args = [it[reading](1)];
    switch (it.literal(0)) {
      case GroupOperation.Reduce:
        return b.op("subgroup.reduce", args, { combine });
      case GroupOperation.ClusteredReduce:
        return b.op("subgroup.reduce", args, { combine, cluster: it.constant(2) });
      case GroupOperation.InclusiveScan:
        return b.op("subgroup.inclusiveScan", args, { combine });
      case GroupOperation.ExclusiveScan:
        return b.op("subgroup.exclusiveScan", args, { combine });
      default:
        throw unsupportedGroupOperation(it.literal(0));
    }
  });
}

function ballotBitCount(it: Operation): Value {
  const { b } = it;
  const operation = it.literal(0);
  const ballot = it.unsigned(1);
  if (operation === GroupOperation.Reduce) return b.op("ballot.bitCount", [ballot]);
  if (operation === GroupOperation.InclusiveScan) return countBallotWithin(b, ballot, "laneMaskLe");
  if (operation === GroupOperation.ExclusiveScan) return countBallotWithin(b, ballot, "laneMaskLt");
  throw unsupportedGroupOperation(operation);
}

function findInBallot(op: OpName): Translator {
  return scoped((it) => it.b.convert(it.b.op(op, [it.unsigned(0)]), it.type));
}

function quadSwap(it: Operation): Value {
  const index = it.constant(1);
  if (index < 0 || index > 2) throw new InvalidIr(`a quad has no direction ${index}`);
  return it.b.op("subgroup.quadSwap", [it.value(0)], { index });
}

function rotate(it: Operation): Value {
  const attributes = it.count > 2 ? { cluster: it.constant(2) } : {};
  return it.b.op("subgroup.rotate", [it.value(0), it.u32(1)], attributes);
}

export const SUBGROUP: Translators = {
  [Op.GroupNonUniformElect]: scoped(direct("subgroup.elect", "value")),
  [Op.GroupNonUniformAll]: scoped(direct("subgroup.all", "bool")),
  [Op.GroupNonUniformAny]: scoped(direct("subgroup.any", "bool")),
  [Op.GroupNonUniformAllEqual]: scoped(direct("subgroup.allEqual", "value")),
  [Op.GroupNonUniformBroadcast]: scoped(withLane("subgroup.broadcast")),
  [Op.GroupNonUniformBroadcastFirst]: scoped(direct("subgroup.broadcastFirst", "value")),
  [Op.GroupNonUniformBallot]: scoped(direct("subgroup.ballot", "bool")),
  [Op.GroupNonUniformInverseBallot]: scoped((it) => inverseBallot(it.b, it.unsigned(0))),
  [Op.GroupNonUniformBallotBitExtract]: scoped((it) => {
    return it.b.op("ballot.bit", [it.unsigned(0), it.u32(1)]);
  }),
  [Op.GroupNonUniformBallotBitCount]: scoped((it) => it.b.convert(ballotBitCount(it), it.type)),
  [Op.GroupNonUniformBallotFindLSB]: findInBallot("ballot.findLsb"),
  [Op.GroupNonUniformBallotFindMSB]: findInBallot("ballot.findMsb"),
  [Op.GroupNonUniformShuffle]: scoped(withLane("subgroup.shuffle")),
  [Op.GroupNonUniformShuffleXor]: scoped(withLane("subgroup.shuffleXor")),
  [Op.GroupNonUniformShuffleUp]: scoped(withLane("subgroup.shuffleUp")),
  [Op.GroupNonUniformShuffleDown]: scoped(withLane("subgroup.shuffleDown")),
  [Op.GroupNonUniformRotateKHR]: scoped(rotate),
  [Op.GroupNonUniformQuadBroadcast]: scoped(withLane("subgroup.quadBroadcast")),
  [Op.GroupNonUniformQuadSwap]: scoped(quadSwap),
  [Op.GroupNonUniformQuadAllKHR]: direct("subgroup.reduce", "bool", { combine: "and", cluster: 4 }),
  [Op.GroupNonUniformQuadAnyKHR]: direct("subgroup.reduce", "bool", { combine: "or", cluster: 4 }),

  [Op.GroupNonUniformIAdd]: combining("add", "int"),
  [Op.GroupNonUniformFAdd]: combining("add", "float"),
  [Op.GroupNonUniformIMul]: combining("mul", "int"),
  [Op.GroupNonUniformFMul]: combining("mul", "float"),
  [Op.GroupNonUniformSMin]: combining("min", "signed"),
  [Op.GroupNonUniformUMin]: combining("min", "unsigned"),
  [Op.GroupNonUniformFMin]: combining("min", "float"),
  [Op.GroupNonUniformSMax]: combining("max", "signed"),
  [Op.GroupNonUniformUMax]: combining("max", "unsigned"),
  [Op.GroupNonUniformFMax]: combining("max", "float"),
  [Op.GroupNonUniformBitwiseAnd]: combining("and", "int"),
  [Op.GroupNonUniformBitwiseOr]: combining("or", "int"),
  [Op.GroupNonUniformBitwiseXor]: combining("xor", "int"),
  [Op.GroupNonUniformLogicalAnd]: combining("and", "bool"),
  [Op.GroupNonUniformLogicalOr]: combining("or", "bool"),
  [Op.GroupNonUniformLogicalXor]: combining("xor", "bool"),

  [Op.SubgroupBallotKHR]: direct("subgroup.ballot", "bool"),
  [Op.SubgroupFirstInvocationKHR]: direct("subgroup.broadcastFirst", "value"),
  [Op.SubgroupReadInvocationKHR]: withLane("subgroup.broadcast"),
  [Op.SubgroupAllKHR]: direct("subgroup.all", "bool"),
  [Op.SubgroupAnyKHR]: direct("subgroup.any", "bool"),
  [Op.SubgroupAllEqualKHR]: direct("subgroup.allEqual", "value"),
};
