import { HeddleError } from "../../ir/error.js";
import { suggest } from "../../read/typescript/stage/mistakes.js";

export function badOption(reason: string, hint?: string): HeddleError {
  return new HeddleError("argument", reason, { hint });
}

/** `kinds` gives the `typeof` of each option that may be present, or "any". */
export function checkOptions(
  owner: string,
  options: unknown,
  kinds: Readonly<Record<string, string>>,
): void {
  if (typeof options !== "object" || options === null || Array.isArray(options)) {
    throw badOption(`${owner} expects an object of options`);
  }
  for (const [key, value] of Object.entries(options)) {
    if (!Object.hasOwn(kinds, key)) {
      throw badOption(`${owner} has no option "${key}"`, suggest(key, Object.keys(kinds)));
    }
    const found = value === null ? "null" : typeof value;
    if (value !== undefined && kinds[key] !== "any" && found !== kinds[key]) {
      throw badOption(
        `the option "${key}" of ${owner} must be of type ${kinds[key]}, not ${found}`,
      );
    }
  }
}
