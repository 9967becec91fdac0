/** `__attribute__((...))`, `[[...]]`, and GLSL's qualifiers that take arguments. */
import type { Attribute, Expression } from "../syntax.js";
import { parseTypeName, startsType } from "./declarations.js";
import { parseAssignment } from "./expressions.js";
import type { Parser } from "./parser.js";

export function startsAttribute(p: Parser, ahead = 0): boolean {
  const { text } = p.peek(ahead);
  if (text === "[") return p.sees("[", ahead + 1);
  if (p.isC) return text === "__attribute__" || text === "__attribute";
  return (text === "layout" || text.startsWith("spirv_")) && p.sees("(", ahead + 1);
}

export function parseAttributes(p: Parser): Attribute[] {
  const groups: Attribute[][] = [];
  while (startsAttribute(p)) groups.push(parseGroup(p));
  return groups.flat();
}

function parseGroup(p: Parser): Attribute[] {
  if (p.token.text.startsWith("spirv_")) return [parseAttribute(p)];
  if (p.accept("layout")) {
    p.expect("(");
    return p.list(")", () => {
      const { text, location } = p.word();
      return { name: text, args: p.accept("=") ? [parseAssignment(p)] : [], location };
    });
  }
  const [open, close] = p.sees("[") ? ["[", "]"] : ["(", ")"];
  if (open === "(") p.advance();
  p.expect(open);
  p.expect(open);
  const attributes = p.list(close, () => parseAttribute(p));
  p.expect(close);
  return attributes;
}

function parseAttribute(p: Parser): Attribute {
  const { text, location } = p.word();
  const args = p.accept("(") ? p.list(")", () => parseArgument(p)) : [];
  return { name: text.replace(/^__(.+)__$/, "$1"), args, location };
}

function parseArgument(p: Parser): Expression {
  const { text, location } = p.token;
  if (p.isC && startsType(p)) {
    p.nested(() => parseTypeName(p));
    return { kind: "name", name: text, location };
  }
  if (p.isC || !p.sees("=", 1) || !p.sees("[", 2)) return parseAssignment(p);
  // `capabilities = [1, 2]`
  const target: Expression = { kind: "name", name: p.word().text, location };
  p.expect("=");
  p.expect("[");
  const items = p.list("]", () => ({ designators: [], value: parseAssignment(p) }));
  const value: Expression = { kind: "list", items, location };
  return { kind: "assign", operator: "", target, value, location };
}

/** `#pragma unroll` and `#pragma nounroll` before a statement, as attributes. */
export function pragmaAttributes(p: Parser): Attribute[] {
  return p.pendingPragmas.flatMap(({ parts = [], location }) => {
    const words = parts.map(({ text }) => text).filter((text) => text !== "(" && text !== ")");
    const [name, count] = words;
    if (name !== "unroll" && name !== "nounroll") return [];
    return [{ name: count === "1" ? "nounroll" : name, args: [], location }];
  });
}
