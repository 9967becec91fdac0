import {
  describeLocation,
  excerpt,
  type Location,
  type Place,
  placeOf,
  printable,
} from "./location.js";

export type ErrorCode =
  /** The input is malformed, or breaks a rule of its format. */
  | "invalid"
  /** The input is valid, but Heddle, the target or the device cannot do what it asks. */
  | "unsupported"
  /** The input or the launch is past a stated limit. */
  | "limit"
  /** An argument or option is missing, unknown or of the wrong type or size. */
  | "argument"
  /** A device is absent, closed or lost. */
  | "device"
  | "out-of-memory"
  /** On a device that checks its launches, one had an error. */
  | "check";

export interface ErrorDetails {
  readonly location?: Location | undefined;
  /** What to do about it. */
  readonly hint?: string | undefined;
  readonly cause?: unknown;
}

/** A problem that the user can mend. `message` is ready to print; the fields hold its parts. */
export class HeddleError extends Error {
  override readonly name: string = "HeddleError";
  readonly code: ErrorCode;
  /** The problem alone, without its place or hint. */
  readonly reason: string;
  readonly hint: string | undefined;
  readonly file: string | undefined;
  readonly line: number | undefined;
  readonly column: number | undefined;
  readonly #location: Location | undefined;

  /** @internal */
  constructor(code: ErrorCode, reason: string, details: ErrorDetails = {}) {
    super(render(reason, details), "cause" in details ? { cause: details.cause } : undefined);
    this.code = code;
    this.reason = reason;
    this.hint = details.hint;
    this.file = details.location?.source.name;
    this.line = details.location?.line;
    this.column = details.location?.column;
    this.#location = details.location;
  }

  /** @internal For the command and the playground, which find a function's lines in its file. */
  get place(): Place | undefined {
    return this.#location && placeOf(this.#location);
  }
}

function render(reason: string, { location, hint }: ErrorDetails): string {
  const lines = location
    ? [`${describeLocation(location)}: ${reason}`, ...excerpt(location)]
    : [reason];
  for (let call = location?.inlinedAt; call; call = call.inlinedAt) {
    lines.push(`  called from ${describeLocation(call)}`);
  }
  if (hint !== undefined) lines.push(`  hint: ${hint}`);
  return printable(lines.join("\n"));
}

/** A bug in Heddle: no input should lead here. */
export class InternalError extends Error {
  override readonly name: string = "InternalError";
}
