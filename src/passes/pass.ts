import { InternalError } from "../ir/error.js";
import { InvalidIr } from "../ir/invalid.js";
import type { Module } from "../ir/module.js";
import type { Property } from "../ir/properties.js";
import { verifier } from "./verifier.node.js";

/** Changes a module in place. It throws a `HeddleError` for input that it cannot handle. */
export interface Pass {
  readonly name: string;
  readonly requires?: readonly Property[];
  readonly establishes?: readonly Property[];
  run(module: Module): void;
}

/** `needed` is what must hold at the end, as for a writer: no later pass may have undone it. */
export function runPasses(
  module: Module,
  passes: readonly Pass[],
  needed: readonly Property[] = [],
): void {
  for (const [index, pass] of passes.entries()) {
    // The rest of the module was verified after the pass before.
    const verifyInput = index === 0 ? verifier?.verify : verifier?.verifyProperties;
    blaming("before", pass.name, () => verifyInput?.(module, pass.requires));
    blaming("in", pass.name, () => pass.run(module));
    blaming("after", pass.name, () => verifier?.verify(module, pass.establishes));
  }
  blaming("after", "the last pass", () => verifier?.verifyProperties(module, needed));
}

/** The reader's output was valid, so invalid IR from here on is Heddle's fault. */
function blaming(when: "before" | "in" | "after", name: string, action: () => void): void {
  try {
    action();
  } catch (error) {
    if (!(error instanceof InvalidIr)) throw error;
    throw new InternalError(`invalid IR ${when} ${name}: ${error.message}`, { cause: error });
  }
}
