import { formatScalar } from "../../../src/values/scalars.js";
import type { Series } from "../../common/messages.js";
import { button, count, html, table } from "../dom.js";
import { cellsOf } from "./cells.js";

const LINES_PER_PAGE = 64;
/** What a 32-bit number takes at the most. */
const CELL_PIXELS = 90;
const INDEX_PIXELS = 50;

function range(length: number): number[] {
  return Array.from({ length }, (_, index) => index);
}

/** Scalars go several to a line, and other elements get a line each. */
export function tableView(series: Series, pixels: number): HTMLElement {
  const { rows, columns } = series;
  const cell = cellsOf(series);
  const text = (row: number, column: number): string => {
    return row < rows ? formatScalar(columns[column]!.type, cell(row, column)) : "";
  };
  const cellPixels = columns[0]!.type.endsWith("64") ? 2 * CELL_PIXELS : CELL_PIXELS;
  const scalarsPerLine =
    [8, 4, 2].find((cells) => cells * cellPixels + INDEX_PIXELS <= pixels) ?? 1;
  const perLine = columns.length === 1 ? Math.min(scalarsPerLine, rows) : 1;
  const perPage = perLine * LINES_PER_PAGE;
  const head =
    columns.length === 1 ? range(perLine).map((at) => `+${at}`) : columns.map(({ label }) => label);

  const sheet = html("div", { className: "sheet" });
  const first = html("input", {
    type: "number",
    min: "0",
    max: `${rows - 1}`,
    ariaLabel: "First index",
  });
  const showFrom = (wanted: number): void => {
    const start = Math.max(0, Math.min(Math.floor(wanted) || 0, rows - 1));
    const lines = range(Math.ceil(Math.min(perPage, rows - start) / perLine)).map((line) => {
      const row = start + line * perLine;
      return [
        `${row}`,
        ...range(head.length).map((at) => (perLine > 1 ? text(row + at, 0) : text(row, at))),
      ];
    });
    first.value = `${start}`;
    sheet.replaceChildren(table(["", ...head], lines));
    sheet.scrollTop = 0;
  };
  first.onchange = () => showFrom(first.valueAsNumber);
  showFrom(0);
  const pager = html(
    "div",
    { className: "footer", hidden: rows <= perPage },
    html("span", { className: "gap" }, count(rows, "element")),
    html("label", {}, "from ", first),
    button("Previous", () => showFrom(first.valueAsNumber - perPage)),
    button("Next", () => showFrom(first.valueAsNumber + perPage)),
  );
  return html("div", { className: "display" }, sheet, pager);
}
