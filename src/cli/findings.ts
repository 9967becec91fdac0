/** How `check` and `test --check` show and judge what the checker finds. */
import { type Finding, formatFinding } from "../index.js";

const MOST_SHOWN = 20;

export function failsCheck(
  findings: readonly Finding[],
  { strict }: { strict?: boolean },
): boolean {
  return findings.some(({ severity }) => strict || severity === "error");
}

export function describeFindings(findings: readonly Finding[]): string[] {
  const shown = findings.slice(0, MOST_SHOWN).map(formatFinding);
  const rest = findings.length - shown.length;
  return rest > 0 ? [...shown, `and ${rest} more, which heddle check --json lists`] : shown;
}
