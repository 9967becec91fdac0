/** `debugPrintfEXT`. Each call is a line, and each value is printed as its type is. */
import { NOTHING, type Operand } from "../../c/lower/operands.js";
import type { Expression } from "../../c/syntax.js";
import { invalid } from "../../common/errors.js";
import type { GlslFrontEnd } from "../front-end.js";

const CONVERSION = /(%[-+ #0]*\d*(?:\.\d*)?(?:v[234])?(?:l?[diouxXaAeEfFgG]l?|%))/;

/** The text before, between and after the values. */
function textsOf(format: string): string[] {
  const texts = [""];
  for (const [at, piece] of format.split(CONVERSION).entries()) {
    if (at % 2 === 0) texts[texts.length - 1] += piece;
    else if (piece === "%%") texts[texts.length - 1] += "%";
    else texts.push("");
  }
  return texts;
}

export function debugPrintf(
  front: GlslFrontEnd,
  [format, ...nodes]: readonly Expression[],
): Operand {
  if (format?.kind !== "string") throw invalid("debugPrintfEXT takes a string first");
  const text = textsOf(format.value.replace(/\n$/, ""));
  if (text.length !== nodes.length + 1) {
    throw invalid(`the format takes ${text.length - 1} values, not ${nodes.length}`);
  }
  const values = nodes.map((node) => front.value(node).value);
  front.b.emit("print", values, { text });
  return NOTHING;
}
