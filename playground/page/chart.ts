/** A line chart, in SVG so that the style sheet colours it. */

import { labelsOf, roundTicks, scale } from "./axis.js";
import { html, svg } from "./dom.js";

export interface Line {
  readonly name: string;
  readonly points: readonly (readonly [x: number, y: number])[];
}

interface Chart {
  readonly title: string;
  readonly lines: readonly Line[];
  /** Marks along x. The axis covers them and every point. */
  readonly ticks: readonly number[];
  tickLabel(x: number): string;
  readonly fromZero?: boolean;
}

const MARGIN = { top: 10, right: 22, bottom: 24, left: 12 };
const DIGIT_PIXELS = 7;
const MOST_DOTTED = 32;
export const MOST_LINES = 4;

function draw(chart: Chart, width: number, height: number): SVGElement {
  const all = chart.lines.flatMap(({ points }) => points);
  const heights = all.length > 0 ? all.map(([, y]) => y) : [0, 100];
  const levels = roundTicks(chart.fromZero ? 0 : Math.min(...heights), Math.max(...heights), 5);
  const labels = labelsOf(levels);
  const left = MARGIN.left + DIGIT_PIXELS * Math.max(...labels.map(({ length }) => length));
  const right = width - MARGIN.right;
  const x = scale([...chart.ticks, ...all.map(([at]) => at)], left, right);
  const y = scale(levels, height - MARGIN.bottom, MARGIN.top);
  const grid = levels.flatMap((level, index) => [
    svg("line", { x1: left, x2: right, y1: y(level), y2: y(level) }),
    svg("text", { x: left - 8, y: y(level) + 4, "text-anchor": "end" }, labels[index]!),
  ]);
  const marks = chart.ticks.map((tick) => {
    const place = { x: x(tick), y: height - 6, "text-anchor": "middle" };
    return svg("text", place, chart.tickLabel(tick));
  });
  const lines = chart.lines.map(({ points }, index) => {
    const placed = points.map(([px, py]) => [x(px), y(py)] as const);
    const dots = placed.length > MOST_DOTTED ? [] : placed;
    const line = svg("polyline", { points: placed.join(" ") });
    const circles = dots.map(([cx, cy]) => svg("circle", { cx, cy, r: 3 }));
    return svg("g", { class: `series-${index}` }, line, ...circles);
  });
  const root = { width, height, role: "img", "aria-label": chart.title };
  return svg("svg", root, ...grid, ...marks, ...lines);
}

export function chartView(chart: Chart): HTMLElement {
  const area = html("div", { className: "area" });
  const observer = new ResizeObserver(() => {
    if (!area.isConnected) observer.disconnect();
    else if (area.clientWidth) {
      area.replaceChildren(draw(chart, area.clientWidth, area.clientHeight));
    }
  });
  observer.observe(area);
  const keys = chart.lines.flatMap(({ name }, index) => {
    return name ? [html("span", { className: `key series-${index}` }, name)] : [];
  });
  const caption = html("figcaption", {}, html("span", {}, chart.title), ...keys);
  return html("figure", { className: "chart" }, caption, area);
}
