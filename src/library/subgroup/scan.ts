/** Reductions and scans in the order of `t.laneId`. Every lane of the subgroup must call them. */
import { deviceFunction } from "../../kernel/language/index.js";
import { type OperatorOptions, operatorFor, type Scanned } from "../thread/operator.js";

export type Reduce = <T>(value: T, options?: OperatorOptions<T>) => T;
export type Scan = <T>(value: T, options?: OperatorOptions<T>) => Scanned<T>;

/** `t.subgroupSize` if the kernel fixes it, and else undefined. */
export const fixedSubgroupSize = /* @__PURE__ */ deviceFunction((t): number | undefined => {
  // A range is an array only if its bound is known at compile time.
  return Array.isArray(t.range(t.subgroupSize)) ? t.subgroupSize : undefined;
});

/** The last subgroup of a workgroup may be short. */
export const lastLane = /* @__PURE__ */ deviceFunction(
  { uses: { fixedSubgroupSize } },
  (t, { fixedSubgroupSize }): number => {
    const size = fixedSubgroupSize();
    if (size !== undefined && t.localCount % size === 0) return size - 1;
    return t.min(t.localCount - t.subgroupId * t.subgroupSize, t.subgroupSize) - 1;
  },
);

/** Each lane gets all three results; the optimiser drops the work for those that go unused. */
export const subgroupScan = /* @__PURE__ */ deviceFunction(
  { uses: { operatorFor, fixedSubgroupSize, lastLane } },
  (t, uses, value: number, options?: OperatorOptions<number>): Scanned<number> => {
    const { name, combine, identity } = uses.operatorFor(value, options);
    if (uses.fixedSubgroupSize() === 1) {
      return { exclusive: identity, inclusive: value, total: value };
    }
    let inclusive = value;
    if (name === "add") {
      inclusive = t.subgroup.inclusiveScan(value, name);
    } else {
      for (let delta = 1; delta < t.subgroupSize; delta *= 2) {
        const earlier = t.subgroup.shuffleUp(inclusive, delta);
        if (t.laneId >= delta) inclusive = combine(earlier, inclusive);
      }
    }
    const total = t.subgroup.shuffle(inclusive, uses.lastLane());
    const { kind } = t.typeOf(value);
    if (name === "add" && (kind === "unsigned" || kind === "signed")) {
      return { exclusive: inclusive - value, inclusive, total };
    }
    const previous = t.subgroup.shuffleUp(inclusive, 1);
    return { exclusive: t.laneId === 0 ? identity : previous, inclusive, total };
  },
) as Scan;

/** Every lane gets the total. */
export const subgroupReduce = /* @__PURE__ */ deviceFunction(
  { uses: { operatorFor, fixedSubgroupSize, subgroupScan } },
  (t, uses, value: number, options?: OperatorOptions<number>): number => {
    const { name } = uses.operatorFor(value, options);
    if (uses.fixedSubgroupSize() === 1) return value;
    return name ? t.subgroup.reduce(value, name) : uses.subgroupScan(value, options).total;
  },
) as Reduce;
