/**
 * Mesa drops a conversion to a narrower float that it sees widened again, and the rounding with it:
 * on lavapipe, `f32(f16(x))` is `x`. Such a widening becomes `-f32(-h)`, which is the same number,
 * costs a GPU nothing, and is a form that Mesa leaves alone.
 */

import {
  type Instruction,
  type Module,
  type Region,
  rootOf,
  type Value,
} from "../../../ir/module.js";
import { OPS, type OpName } from "../../../ir/ops/table.js";
import { INLINED } from "../../../ir/properties.js";
import { rewrite, walk } from "../../../ir/rewrite.js";
import { f16, f32, isFloat, isInt, laneType, withLanes } from "../../../ir/types.js";
import type { Pass } from "../../pass.js";
import { PLAIN_POINTERS } from "../pointers/plain.js";

export const keepRoundings: Pass = {
  name: "keep-roundings",
  requires: [INLINED, PLAIN_POINTERS],
  run({ entry: { region } }: Module): void {
    const widenings = findRoundTrips(region);
    if (widenings.size === 0) return;
    rewrite(region, (instruction, b) => {
      if (!widenings.has(instruction)) return undefined;
      const { args, attributes, result } = instruction;
      const wide = isFloat(result.type) ? result.type : withLanes(result.type, f32);
      return b.convert(b.neg(b.convert(b.neg(args[0]!), wide)), result.type, attributes);
    });
  },
};

const MOVES: ReadonlySet<OpName> = new Set<OpName>(["construct", "extract", "insert", "bitcast"]);

/** A driver sees through these, as it does from a store to a later load. Integers pack halves. */
function passesOn({ op, result }: Instruction): boolean {
  return MOVES.has(op) || (OPS[op].lanewise === true && isInt(result.type));
}

function findRoundTrips(region: Region): Set<Instruction> {
  const widenings = new Set<Instruction>();
  /** The values that hold a narrowed float, and the roots in which one has been stored. */
  const narrowed = new Set<Value>();
  walk(region, (instruction) => {
    const { op, args, result } = instruction;
    if (op === "convert" && isFloat(args[0]!.type)) {
      const [from, to] = [laneType(args[0]!.type), laneType(result.type)];
      // On its way to an integer, an f16 becomes an f32.
      const widens = to.family === "float" ? to.bits > from.bits : from === f16;
      if (widens && narrowed.has(args[0]!)) widenings.add(instruction);
      if (to.family === "float" && to.bits < from.bits) narrowed.add(result);
    }
    if (narrowed.size === 0) return;
    if (op === "store" && narrowed.has(args[1]!)) narrowed.add(rootOf(args[0]!));
    if (op === "load" && narrowed.has(rootOf(args[0]!))) narrowed.add(result);
    if (passesOn(instruction) && args.some((arg) => narrowed.has(arg))) narrowed.add(result);
  });
  return widenings;
}
