/** The layout of what lies outside a kernel's body. */

function indented(lines: readonly string[]): string[] {
  return lines.map((line) => (line === "" ? line : `  ${line}`));
}

/** What goes between the braces of a struct or a block. */
export function memberLines(members: readonly string[]): string {
  return `{\n${members.map((member) => `  ${member};\n`).join("")}}`;
}

/** A file of these parts, with a blank line between those that are there. */
export function joinSections(sections: readonly (string | readonly string[])[]): string {
  const texts = sections.map((lines) => (typeof lines === "string" ? lines : lines.join("\n")));
  return `${texts.filter((text) => text !== "").join("\n\n")}\n`;
}

/** `head` is all that comes before the brace. */
export function helperFunction(head: string, body: readonly string[]): string {
  return [`${head} {`, ...indented(body), "}"].join("\n");
}

/** `head` ends with the kernel's name. */
export function kernelFunction(
  head: string,
  parameters: readonly string[],
  prologue: readonly string[],
  body: readonly string[],
): string[] {
  const list = parameters.map((parameter) => `\n    ${parameter}`).join(",");
  const gap = prologue.length > 0 ? [""] : [];
  return [`${head}(${list}) {`, ...indented(prologue), ...gap, ...body, "}"];
}
