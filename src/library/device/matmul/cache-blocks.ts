/**
 * The product on `cpu`, where a workgroup is one thread. It copies a block of each input into strips
 * that it can read straight through, and multiplies a strip of A by a strip of B in vector registers.
 */
import {
  type DeviceArray,
  deviceFunction,
  kernel,
  type Vector,
} from "../../../kernel/language/index.js";
import { cached } from "../../common/kernel-cache.js";
import type { CacheBlock } from "../../tuning/matmul-shapes.js";
import { type Form, jobOf, matmulArgs, type Operand } from "./job.js";
import { quadLoader, storeQuad } from "./quads.js";

/** The places in k that one trip of the innermost loop takes. Strips are filled up with zeros. */
const STEP = 4;

interface Strips {
  readonly memory: DeviceArray<Vector>;
  readonly count: number;
  /** Fills them with the operand from `from` up to `to` in k. */
  pack(from: number, to: number): void;
}

/** Each strip holds `width` quads for each of `depth` places in k. */
const stripsOf = /* @__PURE__ */ deviceFunction(
  { uses: { quadLoader, STEP } },
  (
    t,
    { quadLoader, STEP },
    operand: Operand,
    lines: number,
    width: number,
    depth: number,
  ): Strips => {
    if (lines % (4 * width) !== 0 || depth % STEP !== 0) {
      throw new RangeError("a block must be a whole number of strips and steps");
    }
    const memory = t.workgroupArray(t.vec4(t.f32), (lines / 4) * depth);
    const needed = t.idiv(operand.lines - operand.first + (4 * width - 1), 4 * width);
    const count = t.min(needed, lines / (4 * width));
    const run = operand.alongK && operand.aligned ? 4 : 1;
    const pack = (from: number, to: number): void => {
      const places = t.min(t.idiv(to - from + (STEP - 1), STEP) * STEP, depth);
      const move = (strip: number, place: number): void => {
        for (const quad of t.range(width)) {
          const load = quadLoader(operand, operand.first + (strip * width + quad) * 4, 0, run);
          const zeros = t.range(run).map(() => t.vec4(t.f32)());
          const values = from + place < to ? load(from + place) : zeros;
          for (const next of t.range(run)) {
            memory[(strip * depth + place + next) * width + quad] = values[next]!;
          }
        }
      };
      // The inner loop follows the input's own order.
      if (operand.alongK) {
        for (const strip of t.range(count)) {
          for (const place of t.range(0, places, run)) move(strip, place);
        }
      } else {
        for (const place of t.range(places)) {
          for (const strip of t.range(count)) move(strip, place);
        }
      }
    };
    return { memory, count, pack };
  },
);

export const cacheBlockKernel = /* @__PURE__ */ cached(
  ({ form, tile }: { form: Form; tile: CacheBlock }) =>
    kernel(
      {
        name: "matmul",
        workgroupSize: 1,
        args: matmulArgs(form),
        uses: { form, tile, jobOf, stripsOf, storeQuad, STEP },
        unchecked: true,
      },
      (t, args, { form, tile, jobOf, stripsOf, storeQuad, STEP }) => {
        const job = jobOf(args, form, tile.m, tile.n);
        if (job.idle) return;
        const quad = t.vec4(t.f32);
        const width = tile.columns / 4;
        const [a, b] = [stripsOf(job.a, tile.m, 1, tile.k), stripsOf(job.b, tile.n, width, tile.k)];
        const scalarsOfA = t.view(a.memory, t.f32);
        const cells = t.workgroupArray(quad, (tile.m * tile.n) / 4);

        for (const from of t.range(job.kStart, job.kEnd, tile.k)) {
          const to = t.min(from + tile.k, job.kEnd);
          a.pack(from, to);
          b.pack(from, to);
          const steps = t.min(t.idiv(to - from + (STEP - 1), STEP), tile.k / STEP);
          for (const across of t.range(b.count)) {
            for (const down of t.range(a.count)) {
              const home = (across * (tile.m / 4) + down) * (4 * width);
              const sums = t.range(4 * width).map(() => quad());
              if (from > job.kStart) {
                for (const at of t.range(4 * width)) sums[at] = cells[home + at]!;
              }
              for (const step of t.range(steps)) {
                const inA = (down * tile.k + step * STEP) * 4;
                const inB = (across * tile.k + step * STEP) * width;
                for (const place of t.range(STEP)) {
                  const fromB = t.range(width).map((j) => b.memory[inB + (place * width + j)]!);
                  for (const i of t.range(4)) {
                    const fromA = scalarsOfA[inA + (place * 4 + i)]!;
                    for (const j of t.range(width)) {
                      sums[i * width + j] = sums[i * width + j]!.add(fromB[j]!.mul(fromA));
                    }
                  }
                }
              }
              for (const [at, sum] of sums.entries()) {
                const row = job.a.first + down * 4 + Math.floor(at / width);
                const column = job.b.first + across * tile.columns + (at % width) * 4;
                if (to < job.kEnd) cells[home + at] = sum;
                else storeQuad(args, job, [row, column], sum, form.aligned);
              }
            }
          }
        }
      },
    ),
);
