/** Has clang check many files in one run. */

import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { inTemporaryFolder } from "../../scripts/temporary.js";

/** For each text, clang's errors, or undefined if it has none. */
export function checkWithClang(flags: string[], texts: readonly string[]): (string | undefined)[] {
  if (texts.length === 0) return [];
  return inTemporaryFolder((cwd) => {
    const files = texts.map((_, index) => `kernel${index}.in`);
    for (const [index, file] of files.entries()) writeFileSync(join(cwd, file), texts[index]!);
    const args = [
      ...flags,
      "-fsyntax-only",
      "-fintegrated-cc1",
      "-fno-caret-diagnostics",
      ...files,
    ];
    const { status, stderr, error } = spawnSync("clang", args, {
      cwd,
      encoding: "utf8",
      maxBuffer: 2 ** 28,
    });
    if (error) throw error;
    // An error inside a header is followed by a note that names the file.
    const reports = stderr
      .split(/^(?=.*\berror: )/m)
      .filter((report) => report.includes("error: "));
    const errors = files.map((file) => {
      return (
        reports.filter((report) => report.match(/kernel\d+\.in/)?.[0] === file).join("") ||
        undefined
      );
    });
    if (status !== 0 && !errors.some(Boolean)) throw new Error(`clang failed: ${stderr}`);
    return errors;
  });
}
