/** A line chart, in SVG so that the style sheet colours it. */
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

const MARGIN = { top: 10, right: 22, bottom: 24, left: 52 };
const MOST_DOTTED = 32;
export const MOST_LINES = 4;

/** About `count` round numbers, from at or below `low` to at or above `high`. */
export function roundTicks(low: number, high: number, count: number): number[] {
  const rough = (high - low || Math.abs(high) || 1) / count;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = [1, 2, 5, 10].find((factor) => factor * power >= rough)! * power;
  const first = Math.floor(low / step);
  const length = Math.min(Math.max(Math.ceil(high / step) - first + 1, 2), 3 * count);
  return Array.from({ length }, (_, index) => (first + index) * step);
}

function label(value: number): string {
  const size = Math.abs(value);
  const notation = size >= 1e15 || (size > 0 && size < 1e-3) ? "scientific" : "compact";
  return value.toLocaleString("en", { notation, maximumSignificantDigits: 4 });
}

function scale(values: readonly number[], start: number, end: number): (value: number) => number {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  return (value) => start + ((value - low) / (high - low || 1)) * (end - start);
}

function draw(chart: Chart, width: number, height: number): SVGElement {
  const all = chart.lines.flatMap(({ points }) => points);
  const heights = all.length > 0 ? all.map(([, y]) => y) : [0, 100];
  const levels = roundTicks(chart.fromZero ? 0 : Math.min(...heights), Math.max(...heights), 5);
  const [left, right] = [MARGIN.left, width - MARGIN.right];
  const x = scale([...chart.ticks, ...all.map(([at]) => at)], left, right);
  const y = scale(levels, height - MARGIN.bottom, MARGIN.top);
  const grid = levels.flatMap((level) => [
    svg("line", { x1: left, x2: right, y1: y(level), y2: y(level) }),
    svg("text", { x: left - 8, y: y(level) + 4, "text-anchor": "end" }, label(level)),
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
