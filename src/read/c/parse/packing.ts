/** `#pragma pack`, which limits the alignment of the members of the structs that follow it. */
import type { Token } from "../lexer.js";

const PACK = /^pack\((?:(push|pop)(?:,([A-Za-z_]\w*))?(?:,(0|1|2|4|8|16))?|(0|1|2|4|8|16))?\)$/;

/** The limit in force at each `struct` or `union` keyword that has one. */
export function packingLimits(tokens: readonly Token[]): Map<Token, number> {
  const limits = new Map<Token, number>();
  const saved: { label: string | undefined; limit: number }[] = [];
  // Zero is no limit.
  let limit = 0;
  for (const token of tokens) {
    if (limit && (token.text === "struct" || token.text === "union")) limits.set(token, limit);
    if (token.parts?.[0]?.text !== "pack") continue;
    const match = PACK.exec(token.parts.map(({ text }) => text).join(""));
    // Other forms, such as `pack(show)` and `pack(3)`, change nothing in clang either.
    if (!match) continue;
    const [, verb, label, bytesAfterVerb, bytes = bytesAfterVerb] = match;
    if (verb === "push") saved.push({ label, limit });
    if (verb === "pop") {
      const at = saved.findLastIndex((entry) => !label || entry.label === label);
      if (at >= 0) limit = saved.splice(at)[0]!.limit;
    }
    if (bytes || !verb) limit = Number(bytes ?? 0);
  }
  return limits;
}
