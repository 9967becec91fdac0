/** Draws a line chart, with powers of two along the bottom, as SVG. */

export interface Chart {
  readonly title: string;
  readonly xLabel: string;
  readonly yLabel: string;
  readonly powers: readonly number[];
  /** Each has a value for every power, and is named at the end of its line. */
  readonly series: readonly { name: string; color: string; values: readonly number[] }[];
}

const [WIDTH, HEIGHT] = [760, 400];
const PLOT = { left: 64, right: 630, top: 48, bottom: 344 };
const GRID_STEP = 10;

function text(x: number, y: number, content: string | number, attributes = ""): string {
  return `<text x="${x.toFixed(1)}" y="${y.toFixed(1)}" ${attributes}>${content}</text>`;
}

export function drawChart({ title, xLabel, yLabel, powers, series }: Chart): string {
  const { left, right, top, bottom } = PLOT;
  const steps = Math.ceil(Math.max(...series.flatMap(({ values }) => values)) / GRID_STEP);
  const xOf = (index: number): number => left + (index / (powers.length - 1)) * (right - left);
  const yOf = (value: number): number => bottom - (value / (steps * GRID_STEP)) * (bottom - top);
  const centred = 'text-anchor="middle"';

  const parts = [
    `<title>${title}</title>`,
    `<rect width="${WIDTH}" height="${HEIGHT}" fill="#fff"/>`,
    text(left, 26, title, 'font-size="16" font-weight="600"'),
    text((left + right) / 2, HEIGHT - 12, xLabel, centred),
    text(-(top + bottom) / 2, 22, yLabel, `${centred} transform="rotate(-90)"`),
  ];
  for (let value = 0; value <= steps * GRID_STEP; value += GRID_STEP) {
    parts.push(`<path d="M${left} ${yOf(value).toFixed(1)}H${right}" stroke="#e5e7eb"/>`);
    parts.push(text(left - 8, yOf(value) + 4, value, 'text-anchor="end"'));
  }
  for (const [index, power] of powers.entries()) {
    const label = `2<tspan dy="-6" font-size="10">${power}</tspan>`;
    if (power % 2 === 0) parts.push(text(xOf(index), bottom + 22, label, centred));
  }
  for (const { name, color, values } of series) {
    const points = values.map((value, at) => `${xOf(at).toFixed(1)},${yOf(value).toFixed(1)}`);
    const stroke = `fill="none" stroke="${color}" stroke-width="2.5"`;
    parts.push(`<polyline points="${points.join(" ")}" ${stroke}/>`);
    parts.push(text(right + 8, yOf(values.at(-1)!) + 4, name, `fill="${color}"`));
  }
  const frame = `viewBox="0 0 ${WIDTH} ${HEIGHT}" font-family="sans-serif" font-size="13"`;
  const root = `<svg xmlns="http://www.w3.org/2000/svg" ${frame} fill="#1f2937">`;
  return `${[root, ...parts, "</svg>"].join("\n")}\n`;
}
