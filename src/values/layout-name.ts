import type { Layout } from "../index.js";

export function layoutName(layout: Layout): string {
  if (layout.kind === "scalar") return layout.type;
  if (layout.kind === "struct") return "struct";
  const { kind, element, length, stride } = layout;
  if (kind === "vector") return `vec${length}<${layoutName(element)}>`;
  const padding = stride === element.size ? "" : `, stride ${stride}`;
  if (kind === "matrix" && element.kind === "vector") {
    return `mat${length}x${element.length}<${layoutName(element.element)}${padding}>`;
  }
  return `array<${layoutName(element)}${length === undefined ? "" : `, ${length}`}${padding}>`;
}
