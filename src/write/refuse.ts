import { HeddleError } from "../ir/error.js";
import type { Instruction } from "../ir/module.js";

/** For what a target cannot do. */
export function refuse({ location }: Instruction, reason: string, hint?: string): never {
  throw new HeddleError("unsupported", reason, { location, hint });
}
