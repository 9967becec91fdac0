/**
 * C leaves signed overflow undefined, so signed arithmetic is done on unsigned integers. What is
 * left signed is sure not to overflow: it is narrower than `int`, or steps a value that a
 * comparison has just kept from the end of its range, as a loop's counter is. Run it after the last
 * `fold`, which knows that the two forms are equal.
 */
import type { Builder } from "../../ir/builder.js";
import { scalarConstant } from "../../ir/constants.js";
import {
  definitionOf,
  type Instruction,
  type Module,
  type Region,
  terminatorOf,
  type Value,
} from "../../ir/module.js";
import { INLINED } from "../../ir/properties.js";
import { rewrite } from "../../ir/rewrite.js";
import { isInt, laneType, withSign } from "../../ir/types.js";
import type { Pass } from "../pass.js";

export const wrapSigned: Pass = {
  name: "wrap-signed",
  requires: [INLINED],
  run({ entry }: Module): void {
    const safe = new Set<Instruction>();
    findSafeSteps(entry.region, new Set(), safe);
    rewrite(entry.region, (instruction, b) => {
      if (!mayOverflow(instruction) || safe.has(instruction)) return undefined;
      const { op, args, attributes, result } = instruction;
      const operands = args.map((arg) => unsigned(b, arg));
      return b.bitcast(b.op(op, operands, attributes), result.type);
    });
  },
};

function mayOverflow({ op, results }: Instruction): boolean {
  if (op !== "add" && op !== "sub" && op !== "mul" && op !== "neg" && op !== "shl") return false;
  if (!isInt(results[0]!.type)) return false;
  const { signed, bits } = laneType(results[0]!.type);
  // Shifting a negative number left is undefined at any width.
  return signed && (bits >= 32 || op === "shl");
}

function unsigned(b: Builder, value: Value): Value {
  const type = withSign(value.type, false);
  if (value.kind === "scalar") return scalarConstant(laneType(type), value.value);
  const source = definitionOf(value, "bitcast")?.args[0];
  return source?.type === type ? source : b.bitcast(value, type);
}

/** `belowTop` holds the values that are known to be less than some other. */
function findSafeSteps(region: Region, belowTop: Set<Value>, safe: Set<Instruction>): void {
  const learned: Value[] = [];
  for (const instruction of region.body) {
    const { op, args, regions } = instruction;
    const step = op === "add" ? args[1]! : undefined;
    if (step?.kind === "scalar" && Number(step.value) === 1 && belowTop.has(args[0]!)) {
      safe.add(instruction);
    }
    const tested = op === "if" ? lesserIn(args[0]!) : undefined;
    const fact = tested && !belowTop.has(tested.lesser) ? tested : undefined;
    for (const [index, inner] of regions.entries()) {
      const holds = fact?.branch === index;
      if (holds) belowTop.add(fact.lesser);
      findSafeSteps(inner, belowTop, safe);
      if (holds) belowTop.delete(fact.lesser);
    }
    if (fact && neverEnds(regions[1 - fact.branch]!, instruction)) {
      belowTop.add(fact.lesser);
      learned.push(fact.lesser);
    }
  }
  for (const value of learned) belowTop.delete(value);
}

/** The branch of an `if` on `condition` in which one operand is less than the other. */
function lesserIn(condition: Value): { lesser: Value; branch: number } | undefined {
  const { op, args } = definitionOf(condition) ?? {};
  const opposite = op === "not" ? lesserIn(args![0]!) : undefined;
  if (opposite) return { ...opposite, branch: 1 - opposite.branch };
  if (op === "lt" || op === "ge") return { lesser: args![0]!, branch: op === "lt" ? 0 : 1 };
  if (op === "gt" || op === "le") return { lesser: args![1]!, branch: op === "gt" ? 0 : 1 };
  return undefined;
}

function neverEnds(branch: Region, construct: Instruction): boolean {
  const flat = branch.body.every(({ regions }) => regions.length === 0);
  return flat && terminatorOf(branch).target !== construct;
}
