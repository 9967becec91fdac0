/** Implicit conversions, and the choice between overloads that rests on them. */
import { f64, i32, type ScalarType } from "../../ir/types.js";
import { withLane } from "../c/lower/arithmetic.js";
import { type CType, laneOf } from "../c/types.js";
import { invalid } from "../common/errors.js";
import type { Profile } from "./profile.js";
import { describeType } from "./types.js";

/** A promotion is best, then a conversion to another integer, and last one to a float. */
function laneCost(from: ScalarType, to: ScalarType): number {
  if (from.family === "bool" || to.family === "bool" || to.bits < from.bits) return Infinity;
  if (from.family === "float" && to.family !== "float") return Infinity;
  if (from.family === "float") return to === f64 ? 2 : 1;
  if (to.family === "float") return 200 + to.bits;
  if (to.bits === from.bits && to.signed) return Infinity;
  return to === i32 ? 1 : 100 + to.bits + (to.signed === from.signed ? 0 : 1);
}

/** 0 for no conversion, more for a worse one, and Infinity where there is none. */
export function conversionCost(profile: Profile, from: CType, to: CType): number {
  if (from === to) return 0;
  const [source, target] = [laneOf(from), laneOf(to)];
  if (!source || !target) return Infinity;
  if (profile.isEs && !profile.has("implicit_conversions") && !profile.has("explicit_arithmetic")) {
    return Infinity;
  }
  const cost = laneCost(source, target);
  return cost < Infinity && withLane(from, target) === to ? cost : Infinity;
}

export interface Overload {
  readonly parameters: readonly {
    readonly type: CType;
    /** `memory` is the cell of an atomic. */
    readonly direction: "in" | "out" | "inout" | "memory";
  }[];
}

type Typed = readonly { readonly type: CType }[];

export function describeCall(name: string, args: Typed): string {
  const types = args.slice(0, 16).map(({ type }) => describeType(type));
  return `${name}(${types.join(", ")})`;
}

/** The overload that no other betters in any argument. Of two that are alike, the first wins. */
export function chooseOverload<T extends Overload>(
  profile: Profile,
  name: string,
  overloads: readonly T[],
  args: Typed,
): T | undefined {
  const types = args.map(({ type }) => type);
  const viable = overloads.flatMap((overload) => {
    if (overload.parameters.length !== types.length) return [];
    const costs = overload.parameters.map(({ type, direction }, at) => {
      const inward = direction === "out" ? 0 : conversionCost(profile, types[at]!, type);
      return inward + (direction === "in" ? 0 : conversionCost(profile, type, types[at]!));
    });
    return costs.includes(Infinity) ? [] : [{ overload, costs }];
  });
  const best = viable.find(({ costs }) => {
    return viable.every((other) => costs.every((cost, at) => cost <= other.costs[at]!));
  });
  if (best || viable.length === 0) return best?.overload;
  const hint = "convert the arguments to the types of one of them";
  throw invalid(`several overloads suit ${describeCall(name, args)} equally`, undefined, hint);
}
