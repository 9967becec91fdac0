import type { Series } from "../../common/messages.js";
import { roundTicks } from "../axis.js";
import { chartView, type Line, MOST_LINES } from "../chart.js";
import { cellsOf, rangeOf } from "./cells.js";

/** Longer arrays are drawn as the least and greatest values of this many stretches. */
const STRETCHES = 1024;

export function plotView(series: Series): HTMLElement {
  const { rows, columns, name } = series;
  const cell = cellsOf(series);
  const step = Math.ceil(rows / STRETCHES);
  const lines = columns.slice(0, MOST_LINES).map(({ label }, column): Line => {
    const points: [number, number][] = [];
    for (let row = 0; row < rows; row += step) {
      const extremes = new Set(rangeOf(cell, column, [row, Math.min(row + step, rows)]));
      for (const value of extremes) points.push([row, value]);
    }
    return { name: label, points };
  });
  const ticks = roundTicks(0, rows - 1, 6).filter((tick) => Number.isInteger(tick) && tick < rows);
  const tickLabel = (tick: number): string => tick.toLocaleString("en");
  const isBlank = lines.every(({ points }) => points.length === 0);
  const title = isBlank ? `${name} has no finite value` : `${name} by index`;
  return chartView({ title, lines, ticks, tickLabel });
}
