import { expect } from "vitest";
import { type CheckResult, type Finding, formatFinding } from "../../src/index.js";

/** Each finding as `kind`, or as `kind note`, without repeats. */
export function kindsOf({ findings }: CheckResult): string[] {
  const kinds = findings.map(({ kind, severity }) => (severity === "note" ? `${kind} note` : kind));
  return [...new Set(kinds)].sort();
}

export function errorsIn(findings: readonly Finding[]): Finding[] {
  return findings.filter(({ severity }) => severity === "error");
}

/** Fails with the findings as the command prints them. */
export function expectNone(findings: readonly Finding[]): void {
  expect(findings.map(formatFinding).join("\n\n")).toBe("");
}
