/**
 * WGSL has no `precise`, and drivers do fuse and reassociate. So the bits of each such result pass
 * through an `xor` with a run-time 0, which no driver can see through.
 */
import type { Builder } from "../../ir/builder.js";
import { definitionOf, type Instruction, type Module, type Value } from "../../ir/module.js";
import { INLINED } from "../../ir/properties.js";
import { someInstruction } from "../../ir/rewrite.js";
import { f16, isFloat, laneType, u32, vectorOf, withLanes } from "../../ir/types.js";
import { rewriteWithRunTimeConstant } from "../lower/numbers/run-time-constant.js";
import type { Pass } from "../pass.js";

function isPrecise({ op, attributes, result }: Instruction): boolean {
  if (!attributes.precise || !isFloat(result.type)) return false;
  return op === "add" || op === "sub" || op === "mul";
}

function conceal(b: Builder, value: Value, zero: Value): Value {
  const { type } = value;
  if (laneType(type) !== f16) {
    const words = withLanes(type, u32);
    return b.bitcast(b.xor(b.bitcast(value, words), b.splat(zero, words)), type);
  }
  const [pair, lanes] = [vectorOf(f16, 2), b.lanes(value)];
  return b.fromLanes(type, (lane) => {
    const word = b.bitcast(b.construct(pair, [lanes[lane]!, lanes[lane]!]), u32);
    return b.extract(b.bitcast(b.xor(word, zero), pair), 0);
  });
}

export const keepPrecise: Pass = {
  name: "keep-precise",
  requires: [INLINED],
  run({ entry: { region } }: Module): void {
    if (!someInstruction(region, isPrecise)) return;
    rewriteWithRunTimeConstant(
      region,
      { name: "keeps_precise", value: 0 },
      (instruction, b, zero) => {
        if (!isPrecise(instruction)) return undefined;
        const { op, args, attributes } = instruction;
        // A product that is not precise itself may not fuse with this either.
        const operands = args.map((arg) =>
          definitionOf(arg, "mul") ? conceal(b, arg, zero) : arg,
        );
        return conceal(b, b.op(op, operands, attributes), zero);
      },
    );
  },
};
