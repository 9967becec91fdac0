/** Finds the modules in the log that MoltenVK writes in debug mode. */
import { LINE_BREAK, type Source } from "../../ir/location.js";
import { invalid } from "../common/errors.js";
import { assemble } from "./assembly.js";
import type { SpirvInput } from "./input.js";

export const MOLTENVK_START = "Converting SPIR-V:";
const END = "End SPIR-V";

export function assembleMoltenVkLog(source: Source, text: string): SpirvInput[] {
  const lines = text.split(LINE_BREAK);
  const modules: SpirvInput[] = [];
  for (let at = 0; at < lines.length; at++) {
    if (!lines[at]!.includes(MOLTENVK_START)) continue;
    const start = ++at;
    while (at < lines.length && !lines[at]!.trimEnd().endsWith(END)) at++;
    if (at === lines.length) {
      const location = { source, line: start, column: 1 };
      throw invalid(`the log ends before this module's "${END}"`, location);
    }
    const body = withoutPrefixes(
      lines.slice(start, at),
      lines[at]!.trimEnd().slice(0, -END.length),
    );
    modules.push(assemble(source, body.join("\n"), start + 1));
  }
  if (modules.length === 0) {
    const hint = "MoltenVK logs its modules when MVK_CONFIG_DEBUG=1 is set";
    throw invalid(`this log has no "${MOLTENVK_START}" line`, { source, line: 1, column: 1 }, hint);
  }
  return modules;
}

/**
 * A log collector may start every line with a time or a tag: as many words as `sample` has.
 * Spaces take their place, so that columns stay true.
 */
function withoutPrefixes(lines: string[], sample: string): string[] {
  const words = sample.match(/\S+/g)?.length ?? 0;
  return lines.map((line) => {
    const word = /\s*\S*/y;
    for (let i = 0; i < words && word.lastIndex < line.length; i++) word.test(line);
    return " ".repeat(word.lastIndex) + line.slice(word.lastIndex);
  });
}
