/** Reads the IR's own text, and gives its overrides the caller's values. */
import { HeddleError } from "../ir/error.js";
import type { Module, Override, Value } from "../ir/module.js";
import { walkModule } from "../ir/rewrite.js";
import { parseModule } from "../ir/text/parse.js";
import { resolveSpecValues, type SpecValues } from "./common/spec-values.js";

export function readIr(text: string, name: string, spec: SpecValues | undefined): Module {
  const module = parseModule(text, name);
  const declared = module.overrides.map((override) => ({ ...override, default: override.value }));
  const values = resolveSpecValues(declared, spec);
  const changed = new Map<Value, Override>();
  module.overrides = module.overrides.map((override, index) => {
    const value = values[index]!;
    if (value === override.value) return override;
    if (override.frozen) {
      const reason = `spec constant ${override.specId} is built into the sizes in ${name}`;
      throw new HeddleError("argument", reason, {
        hint: "set it when reading the original source",
      });
    }
    changed.set(override, { ...override, value });
    return changed.get(override)!;
  });
  walkModule(module, (instruction) => {
    instruction.args = instruction.args.map((arg) => changed.get(arg) ?? arg);
  });
  return module;
}
