/** Checks of the arguments and options that library calls share. */
import { describeValue } from "../../devices/describe-value.js";
import { HeddleError } from "../../ir/error.js";

export function badArgument(call: string, problem: string, hint?: string): HeddleError {
  return new HeddleError("argument", `${call}: ${problem}`, { hint });
}

/** A `typeof`, the values that are allowed, or "any" for an option that is checked where it is used. */
export type OptionKind = "boolean" | "number" | "function" | "any" | readonly string[];

export function checkOptions(
  call: string,
  options: unknown,
  kinds: Readonly<Record<string, OptionKind>>,
): void {
  if (typeof options !== "object" || options === null || Array.isArray(options)) {
    throw badArgument(call, `the options must be an object, not ${describeValue(options)}`);
  }
  for (const [name, value] of Object.entries(options)) {
    if (!Object.hasOwn(kinds, name)) {
      const hint = `the options are ${Object.keys(kinds).join(", ")}`;
      throw badArgument(call, `there is no option "${name}"`, hint);
    }
    const kind = kinds[name]!;
    if (value === undefined || kind === "any") continue;
    if (typeof kind === "string" ? typeof value === kind : kind.includes(value)) continue;
    const wanted = typeof kind === "string" ? `a ${kind}` : kind.map(describeValue).join(" or ");
    throw badArgument(call, `${name} must be ${wanted}, not ${describeValue(value)}`);
  }
}

export function checkWhole(
  call: string,
  name: string,
  value: unknown,
  least: number,
  most: number,
): number {
  const whole = value as number;
  if (Number.isInteger(whole) && whole >= least && whole <= most) return whole;
  const wanted = `a whole number from ${least} to ${most}`;
  throw badArgument(call, `${name} must be ${wanted}, not ${describeValue(value)}`);
}
