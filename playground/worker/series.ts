/** Splits a buffer into the arrays that the page can show. */
import type { ElementType, Layout } from "heddle";
import type { Column, Series } from "../common/messages.js";

const MOST_COLUMNS = 64;
/** The page draws from these bytes itself, which must not take it long. */
const MOST_BYTES = 16 * 2 ** 20;

function columnsOf(layout: Layout, label: string, offset: number): Column[] {
  if (layout.kind === "scalar") return [{ label, type: layout.type as ElementType, offset }];
  const member = (name: string): string => (label ? `${label}.${name}` : name);
  if (layout.kind === "struct") {
    return layout.members.flatMap((part, index) => {
      return columnsOf(part.layout, member(part.name || `#${index}`), offset + part.offset);
    });
  }
  const length = Math.min(layout.length ?? 0, MOST_COLUMNS);
  return Array.from({ length }, (_, index) => {
    const name = layout.kind === "vector" ? member("xyzw"[index]!) : `${label}[${index}]`;
    return columnsOf(layout.element, name, offset + index * layout.stride);
  }).flat();
}

interface Elements {
  readonly element: Layout;
  readonly stride: number;
  readonly length: number;
}

/** An array of arrays with no gaps counts as one long array, and anything else as an array of one. */
function elementsOf(layout: Layout): Elements {
  if (layout.kind !== "array") return { element: layout, stride: layout.size, length: 1 };
  const { element, stride, length = Number.POSITIVE_INFINITY } = layout;
  const inner = elementsOf(element);
  const isFlat = element.kind === "array" && inner.length * inner.stride === stride;
  return isFlat ? { ...inner, length: length * inner.length } : { element, stride, length };
}

export function seriesOf(
  name: string,
  layout: Layout,
  all: Uint8Array,
  written: boolean,
): Series[] {
  if (layout.kind === "struct" && layout.members.some((part) => part.layout.kind === "array")) {
    return layout.members.flatMap((part, index) => {
      const own = layout.members.length === 1 ? name : `${name}.${part.name || index}`;
      return seriesOf(own, part.layout, all.subarray(part.offset), written);
    });
  }
  const { element, stride, length } = elementsOf(layout);
  const own = all.subarray(0, length * stride);
  const bytes = own.slice(0, MOST_BYTES);
  const shown = own.length > MOST_BYTES ? `${name} (first ${MOST_BYTES / 2 ** 20} MiB)` : name;
  const rows = Math.floor(bytes.length / stride);
  const columns = columnsOf(element, "", 0).slice(0, MOST_COLUMNS);
  return [{ name: shown, written, bytes, stride, rows, columns }];
}
