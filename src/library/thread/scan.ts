/** Reductions and scans of the values in one invocation's registers. */
import { deviceFunction } from "../../kernel/language/index.js";
import { type OperatorOptions, operatorFor, type Scanned } from "./operator.js";

export type ThreadReduce = <T>(values: readonly T[], options?: OperatorOptions<T>) => T;
export type ThreadScan = <T>(
  values: readonly T[],
  options?: OperatorOptions<T>,
) => { readonly exclusive: T[]; readonly inclusive: T[] } & Pick<Scanned<T>, "total">;

/** Combines one or more values, in order. */
export const threadReduce = /* @__PURE__ */ deviceFunction(
  { uses: { operatorFor } },
  (_, { operatorFor }, values: readonly number[], options?: OperatorOptions<number>) => {
    const { combine } = operatorFor(values[0]!, options);
    return values.reduce((total, value) => combine(total, value));
  },
) as ThreadReduce;

export const threadScan = /* @__PURE__ */ deviceFunction(
  { uses: { operatorFor } },
  (_, { operatorFor }, values: readonly number[], options?: OperatorOptions<number>) => {
    const { combine, identity } = operatorFor(values[0]!, options);
    const inclusive = [values[0]!];
    for (const value of values.slice(1)) inclusive.push(combine(inclusive.at(-1)!, value));
    const exclusive = [identity, ...inclusive.slice(0, -1)];
    return { exclusive, inclusive, total: inclusive.at(-1)! };
  },
) as ThreadScan;
