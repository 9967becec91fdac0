/** Turns results into the table, and into the reasons for which CI should fail. */
import { TOLERANCES } from "./compare.js";
import { CELLS, type CheckName, type Result, ROWS, type Row, type RowName } from "./table.js";

/** The least number of modules that must pass each of Heddle's checks. */
export type Floors = Partial<Record<CheckName, number>>;

interface Tally {
  readonly passed: number;
  readonly total: number;
}

function tally(results: readonly Result[], check: string): Tally {
  const kinds = results.filter((r) => r.check === check).map(({ outcome }) => outcome.kind);
  const passed = kinds.filter((kind) => kind === "passed").length;
  return { passed, total: kinds.filter((kind) => kind !== "setAside").length };
}

function fraction(results: readonly Result[], check: string): string {
  const { passed, total } = tally(results, check);
  return `${String(passed).padStart(3)}/${String(total).padEnd(3)}`;
}

function cellsOf(name: RowName, results: readonly Result[]): string[] {
  const { title, accepted, runs, peer }: Row = ROWS[name];
  const tools = { accepted: accepted?.by, runs, peer };
  const cells = CELLS.map((cell) => {
    const check = `${name}.${cell}`;
    if (!tools[cell]) return "";
    return tally(results, check).total > 0
      ? `${fraction(results, check)} ${tools[cell]}`
      : "not run";
  });
  return [title, ...cells];
}

function align(rows: readonly (readonly string[])[]): string[] {
  const widths = rows[0]!.map((_, at) => Math.max(...rows.map((row) => row[at]!.length)));
  return rows.map((row) => {
    const padded = row.map((cell, at) => cell.padEnd(widths[at]!));
    return padded.join("   ").trimEnd();
  });
}

function describeSetAside(results: readonly Result[], check: CheckName): string[] {
  const counts = new Map<string, number>();
  for (const { outcome } of results.filter((result) => result.check === check)) {
    if (outcome.kind !== "setAside") continue;
    counts.set(outcome.reason, (counts.get(outcome.reason) ?? 0) + 1);
  }
  const reasons = [...counts].sort(([, a], [, b]) => b - a).map(([why, n]) => `${n} ${why}`);
  const label = check === "original" ? "every run" : check;
  return reasons.length === 0 ? [] : [`Set aside from ${label}: ${reasons.join(", ")}.`];
}

function checksIn(results: readonly Result[]): CheckName[] {
  return [...new Set(results.map(({ check }) => check))];
}

export function formatTable(rows: readonly RowName[], results: readonly Result[]): string {
  const header = ["", "Accepted", "Same bytes / deterministic", "Peer, accepted"];
  const tolerances = Object.entries(TOLERANCES).map(([bits, most]) => {
    return `${most.toExponential()} (f${bits})`;
  });
  const alone = results.filter(
    ({ outcome }) => outcome.kind === "passed" && outcome.baseline?.oneInvocation,
  );
  const ran = `${tally(results, "original").passed} modules are deterministic`;
  return [
    ...align([header, ...rows.map((name) => cellsOf(name, results))]),
    "",
    `${ran}, ${alone.length} of them only with the workgroup cut to one invocation.`,
    ...checksIn(results).flatMap((check) => describeSetAside(results, check)),
    `Floats may differ by ${tolerances.join(", ")}, times the larger of 1 and their magnitude.`,
  ].join("\n");
}

export function describeResult({ module, check, outcome }: Result): string {
  if (outcome.kind === "passed") return `${module}: ${check}: passed`;
  const heading = outcome.kind === "setAside" ? `set aside, ${outcome.reason}` : outcome.kind;
  const detail = outcome.detail?.trim().replaceAll("\n", "\n    ");
  return [module, check, heading, detail].filter(Boolean).join(": ");
}

export function formatTimes(results: readonly Result[]): string {
  const times = checksIn(results).map((check) => {
    const own = results.filter((result) => result.check === check);
    return `${check} ${own.reduce((sum, { seconds }) => sum + seconds, 0).toFixed(1)} s`;
  });
  const slowest = results.toSorted((a, b) => b.seconds - a.seconds).slice(0, 10);
  return [
    `Time: ${times.join(", ")}. The slowest:`,
    ...slowest.map(({ module, check, seconds }) => `  ${seconds.toFixed(1)} s ${module}: ${check}`),
  ].join("\n");
}

/** How many originals run depends on which rows are chosen, and their own floors cover it. */
function hasFloor(check: CheckName): boolean {
  return check !== "original" && !check.endsWith(".peer");
}

export function failures(results: readonly Result[]): string[] {
  return results.filter(({ outcome }) => outcome.kind === "failed").map(describeResult);
}

export function countsOf(results: readonly Result[]): Floors {
  const checks = checksIn(results).filter(hasFloor);
  return Object.fromEntries(checks.map((check) => [check, tally(results, check).passed]));
}

/** It means something only for results over the whole corpus. */
export function belowFloors(results: readonly Result[], floors: Floors): string[] {
  return Object.entries(countsOf(results)).flatMap(([check, passed]) => {
    const floor = floors[check as CheckName];
    if (floor === undefined) return [`${check} has no floor`];
    return passed < floor ? [`${check}: ${passed} pass, below the floor of ${floor}`] : [];
  });
}

export function belowTargets(rows: readonly RowName[], results: readonly Result[]): string[] {
  return rows.flatMap((name) => {
    const { target = 0 } = (ROWS[name] as Row).accepted ?? {};
    const { passed, total } = tally(results, `${name}.accepted`);
    if (passed >= target * total) return [];
    return [`${name}.accepted: ${passed} of ${total} pass, below ${Math.round(target * 100)}%`];
  });
}
