import { describeLocation, excerpt, type Location, type Place, printable } from "../ir/location.js";
import type { Finding, Invocation } from "./finding.js";

/** The subgroup sizes of real GPUs. */
export const SWEPT_SIZES: readonly number[] = [4, 8, 16, 32, 64, 128];

/** As a compiler prints an error: the place, the source lines, who did it, and the likely fix. */
export function formatFinding(finding: Finding): string {
  const { severity, kind, message, other, hint } = finding;
  const headline = `${severity}: ${message} [${kind}]`;
  const lines = finding.file === undefined ? [headline] : located(finding as Place, headline);
  if (other) lines.push(...located(other, other.label));
  const facts = circumstances(finding);
  if (facts.length > 0) lines.push(`  ${facts.join("; ")}`);
  return printable([...lines, `  hint: ${hint}`].join("\n"));
}

function locationOf({ file, line, column, length, sourceLine }: Place): Location {
  return { source: { name: file, lineText: () => sourceLine }, line, column, length };
}

function located(place: Place, text: string): string[] {
  const location = locationOf(place);
  return [
    `${describeLocation(location)}: ${text}`,
    ...excerpt(location),
    ...place.calledFrom.map((call) => `  called from ${describeLocation(locationOf(call))}`),
  ];
}

function circumstances({ invocations, count, subgroupSizes }: Finding): string[] {
  const facts: string[] = [];
  if (invocations.length > 0) facts.push(invocations.map(describeInvocation).join(" and "));
  if (count === 0) facts.push("found without running it");
  if (count > 1) facts.push(`${count} times`);
  if (subgroupSizes.length < SWEPT_SIZES.length) facts.push(`at ${describeSizes(subgroupSizes)}`);
  return facts;
}

export function describeSizes(sizes: readonly number[]): string {
  return `subgroup size${sizes.length === 1 ? "" : "s"} ${sizes.join(", ")}`;
}

function describeInvocation({ local, group }: Invocation): string {
  return `invocation ${describeId(local)} of workgroup ${describeId(group)}`;
}

export function describeId([x, y, z]: readonly number[]): string {
  if (z !== 0) return `(${x}, ${y}, ${z})`;
  return y === 0 ? String(x) : `(${x}, ${y})`;
}
