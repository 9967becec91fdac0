import { splatConstant } from "../../ir/constants.js";
import type { Instruction, Module, Value } from "../../ir/module.js";
import { someInstruction } from "../../ir/rewrite.js";
import { isInt, laneType } from "../../ir/types.js";
import { rewriteWithRunTimeConstant } from "../lower/numbers/run-time-constant.js";
import type { Pass } from "../pass.js";

/** The narrow integer that an instruction negates, or may. */
function negatedBy({ op, args, result }: Instruction): Value | undefined {
  if (op !== "abs" && op !== "neg" && op !== "sub" && op !== "mul") return undefined;
  if (!isInt(result.type)) return undefined;
  const { bits, signed } = laneType(result.type);
  if (bits >= 32 || (op === "abs" && !signed)) return undefined;
  if (op === "sub") return splatConstant(args[0]!)?.bits === 0n ? args[1] : undefined;
  if (op !== "mul") return args[0];
  const minusOne = args.findIndex((arg) => splatConstant(arg)?.bits === (1n << BigInt(bits)) - 1n);
  return minusOne < 0 ? undefined : args[1 - minusOne];
}

export const wrapNarrowNegations: Pass = {
  name: "wrap-narrow-negations",
  run({ entry: { region } }: Module): void {
    if (!someInstruction(region, (instruction) => negatedBy(instruction) !== undefined)) return;
    rewriteWithRunTimeConstant(
      region,
      { name: "keeps_wrapping", value: 0 },
      (instruction, b, zero) => {
        const x = negatedBy(instruction);
        if (!x) return undefined;
        const lane = b.convert(zero, laneType(x.type));
        const negated = b.sub(b.splat(lane, x.type), x);
        return instruction.op === "abs" ? b.select(b.lt(x, 0), negated, x) : negated;
      },
    );
  },
};
