import { HeddleError } from "../../ir/error.js";
import type { Location } from "../../ir/location.js";

/** Without a location, an error takes that of the expression or statement being lowered. */
export function invalid(reason: string, location?: Location, hint?: string): HeddleError {
  return new HeddleError("invalid", reason, { location, hint });
}

export function unsupported(what: string, location?: Location, hint?: string): HeddleError {
  return new HeddleError("unsupported", `${what} is not supported`, { location, hint });
}

export function isRefusal(error: unknown): error is HeddleError {
  return error instanceof HeddleError && error.code === "unsupported";
}

const SOURCE_LIMITS = {
  tokens: { most: 2_000_000, problem: "the source is too large: the limit in tokens is" },
  expansion: { most: 4_000_000, problem: "macros expand too far: the limit in tokens is" },
  macroDepth: { most: 200, problem: "macro arguments are nested too deeply: the limit is" },
  includeDepth: { most: 64, problem: "includes are nested too deeply: the limit is" },
  includes: { most: 10_000, problem: "too many files are included: the limit is" },
  nesting: { most: 256, problem: "the code is nested too deeply: the limit is" },
  overloads: { most: 1024, problem: "a function has too many overloads: the limit is" },
} as const;

export function checkSourceLimit(
  limit: keyof typeof SOURCE_LIMITS,
  amount: number,
  location?: Location,
): void {
  const { most, problem } = SOURCE_LIMITS[limit];
  if (amount > most) throw new HeddleError("limit", `${problem} ${most}`, { location });
}
