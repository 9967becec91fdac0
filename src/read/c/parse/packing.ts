/** `#pragma pack`, which limits the alignment of the members of the structs that follow it. */
import { unsupported } from "../../common/errors.js";
import type { Token } from "../lexer.js";

const PACK = /^pack\((?:(push|pop)(?:,(1|2|4|8|16))?|(1|2|4|8|16))?\)$/;

/** The limit in force at each `struct` or `union` keyword that has one. */
export function packingLimits(tokens: readonly Token[]): Map<Token, number> {
  const limits = new Map<Token, number>();
  const saved: (number | undefined)[] = [];
  let limit: number | undefined;
  for (const token of tokens) {
    if (limit && (token.text === "struct" || token.text === "union")) limits.set(token, limit);
    if (token.parts?.[0]?.text !== "pack") continue;
    const match = PACK.exec(token.parts.map(({ text }) => text).join(""));
    if (!match) {
      const hint = "it takes push or pop, and 1, 2, 4, 8 or 16";
      throw unsupported("this form of #pragma pack", token.location, hint);
    }
    const [, verb, bytesAfterVerb, bytes = bytesAfterVerb] = match;
    if (verb === "push") saved.push(limit);
    else if (verb === "pop" && saved.length > 0) limit = saved.pop();
    if (bytes) limit = Number(bytes);
    else if (!verb) limit = undefined;
  }
  return limits;
}
