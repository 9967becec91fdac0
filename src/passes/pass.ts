import { InternalError } from "../ir/error.js";
import { InvalidIr } from "../ir/invalid.js";
import type { Module } from "../ir/module.js";
import type { Property } from "../ir/properties.js";
import { verify, verifyProperties } from "../ir/verify.js";

/** Changes a module in place. It throws a `HeddleError` for input that it cannot handle. */
export interface Pass {
  readonly name: string;
  readonly requires?: readonly Property[];
  readonly establishes?: readonly Property[];
  run(module: Module): void;
}

/** Verifying after every pass doubles the time to compile, so only tests and bug hunts do. */
const verifying = Boolean(globalThis.process?.env.HEDDLE_VERIFY);

/** `needed` is what must hold at the end, as for a writer: no later pass may have undone it. */
export function runPasses(
  module: Module,
  passes: readonly Pass[],
  needed: readonly Property[] = [],
): void {
  for (const [index, pass] of passes.entries()) {
    // The rest of the module was verified after the pass before.
    const verifyInput = index === 0 ? verify : verifyProperties;
    if (verifying) blaming(`before ${pass.name}`, () => verifyInput(module, pass.requires));
    blaming(`in ${pass.name}`, () => pass.run(module));
    if (verifying) blaming(`after ${pass.name}`, () => verify(module, pass.establishes));
  }
  if (verifying) blaming("after the last pass", () => verifyProperties(module, needed));
}

/** The reader's output was valid, so invalid IR from here on is Heddle's fault. */
function blaming(when: string, action: () => void): void {
  try {
    action();
  } catch (error) {
    if (!(error instanceof InvalidIr)) throw error;
    throw new InternalError(`invalid IR ${when}: ${error.message}`, { cause: error });
  }
}
