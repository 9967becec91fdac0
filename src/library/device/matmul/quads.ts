/** Moves four neighbouring lines of an operand, or four cells of the product, as one vector of f32. */
import { deviceFunction, type Vector } from "../../../kernel/language/index.js";
import type { Job, MatmulArgs, Operand } from "./job.js";

/**
 * Gives a function that loads four lines, from `line` on, at `offset` past its argument in k and at
 * the next `run - 1` places: a vector for each place. `run` is 1 unless the operand is `alongK` and
 * `aligned`, and divides the place. A line past the last repeats an earlier one, which needs no
 * branch and spoils only cells that are never stored.
 */
export const quadLoader = /* @__PURE__ */ deviceFunction(
  (t, operand: Operand, line: number, offset: number, run: number): ((at: number) => Vector[]) => {
    const { array, alongK, aligned, start, lines, k } = operand;
    const { element } = t.typeOf(array);
    const quad = t.vec4(t.f32);
    const four = t.range(4).map((next) => t.min(line + next, lines - 1));
    if (alongK) {
      const type = run === 4 ? t.vec4(element) : t.vec2(element);
      const starts = four.map((own) => t.idiv(start + own * k + offset, run));
      return (at: number): Vector[] => {
        const runs = starts.map((first) => {
          return run === 1 ? [array[first + at]!] : t.view(array, type)[first + t.idiv(at, run)]!;
        });
        return t.range(run).map((place) => quad(runs.map((loaded) => t.f32(loaded[place]!))));
      };
    }
    const row = start + offset * lines;
    if (!aligned) {
      return (at: number) => [quad(four.map((own) => t.f32(array[row + own + at * lines]!)))];
    }
    const first = (row + t.min(line, lines - 4)) >>> 2;
    return (at: number) => [quad(t.view(array, t.vec4(element))[first + at * (lines >>> 2)]!)];
  },
);

/** Stores what lies inside the product. `whole` says that 4 divides n, at compile time. */
export const storeQuad = /* @__PURE__ */ deviceFunction(
  (t, args: MatmulArgs, job: Job, [row, column]: number[], value: Vector, whole: boolean): void => {
    const { c, m, n } = args;
    const at = job.cStart + row! * n + column!;
    if (whole) {
      if (row! < m && column! < n) t.view(c, t.vec4(t.f32))[at >>> 2] = value;
      return;
    }
    for (const next of t.range(4)) {
      if (row! < m && column! + next < n) c[at + next] = value[next]!;
    }
  },
);
