import { HeddleError } from "./error.js";
import type { Location } from "./location.js";

/**
 * IR that breaks a rule. Raised while reading, it is the input's fault and reaches the user as it
 * is; raised in a pass, it is Heddle's, and the pass runner reports it as an internal error.
 */
export class InvalidIr extends HeddleError {
  constructor(reason: string, location?: Location) {
    super("invalid", reason, { location });
  }
}

/** Runs `action`, giving `location` to any error that has none, such as a type constructor's. */
export function locateErrors<T>(location: Location | undefined, action: () => T): T {
  try {
    return action();
  } catch (error) {
    throw located(error, location);
  }
}

export function located(error: unknown, location: Location | undefined): unknown {
  if (!(error instanceof HeddleError) || error.line !== undefined || !location) return error;
  if (error instanceof InvalidIr) return new InvalidIr(error.reason, location);
  return new HeddleError(error.code, error.reason, { location, hint: error.hint });
}
