import { HeddleError } from "../../ir/error.js";

/** `wanted`, which must be one of `entryPoints`. Without it, `main`, or else the first. */
export function chooseEntry(
  fileName: string,
  entryPoints: readonly string[],
  wanted: string | undefined,
): string {
  if (wanted === undefined) return entryPoints.includes("main") ? "main" : entryPoints[0]!;
  if (entryPoints.includes(wanted)) return wanted;
  const subject = entryPoints.length === 1 ? "its entry point is" : "the entry points are";
  const hint = `${subject} ${entryPoints.join(", ")}`;
  throw new HeddleError("argument", `${fileName} has no entry point "${wanted}"`, { hint });
}
