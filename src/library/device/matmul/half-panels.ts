/** Tiles of f16 in workgroup memory, laid out as the input is, and the two ways to fill them. */
import { type DeviceArray, deviceFunction, type Vector } from "../../../kernel/language/index.js";
import type { CooperativeTile } from "../../tuning/matmul-shapes.js";
import type { Job, Operand } from "./job.js";

/** The halves that one load or copy moves. Each row of an input is padded with zeros to whole chunks. */
export const CHUNK = 8;

/** One chunk of each tile, which is this invocation's to move. */
interface Share {
  /** Where it goes in a stage. */
  readonly cell: number;
  /** For the tile at `at` in k: its index in the input, and whether it belongs to the job. */
  source(at: number): [index: number, isInside: boolean];
}

export interface HalfPanel {
  readonly operand: Operand;
  readonly input: DeviceArray<Vector>;
  readonly memory: DeviceArray<Vector>;
  /** These two count chunks. */
  readonly stride: number;
  readonly stageLength: number;
  readonly shares: readonly Share[];
}

export const halfPanelOf = /* @__PURE__ */ deviceFunction(
  { uses: { CHUNK } },
  (
    t,
    { CHUNK },
    operand: Operand,
    lines: number,
    tile: CooperativeTile,
    kEnd: number,
  ): HalfPanel => {
    const { alongK, matrix, first, k } = operand;
    const [height, width] = alongK ? [lines, tile.k / CHUNK] : [tile.k, lines / CHUNK];
    const rowsAtOnce = t.localCount / width;
    if (!Number.isInteger(rowsAtOnce) || height % rowsAtOnce !== 0) {
      throw new RangeError("the invocations must share a tile evenly");
    }
    // With an odd stride, the eight rows that a matrix load takes together meet in no bank.
    const stride = width + 1;
    const [top, column] = [t.idiv(t.localIndex, width), t.localIndex % width];
    const pitch = t.idiv((alongK ? k : operand.lines) + (CHUNK - 1), CHUNK);
    const start = matrix * pitch * (alongK ? operand.lines : k);
    const origin = start + top * pitch + column + (alongK ? first * pitch : t.idiv(first, CHUNK));
    const linesLeft = t.i32(t.min(operand.lines - first, lines));
    const shares = t.range(0, height, rowsAtOnce).map((down): Share => {
      const source = (at: number): [number, boolean] => {
        const placesLeft = t.i32(t.min(kEnd - t.min(at, kEnd), tile.k));
        const [rows, columns] = alongK ? [linesLeft, placesLeft] : [placesLeft, linesLeft];
        const isInside = down < rows - t.i32(top) && t.i32(column * CHUNK) < columns;
        return [origin + (alongK ? t.idiv(at, CHUNK) : at * pitch) + down * pitch, isInside];
      };
      return { cell: top * stride + column + down * stride, source };
    });
    const input = t.view(operand.array, t.vec4(t.u32));
    const stageLength = height * stride;
    const memory = t.workgroupArray(t.vec4(t.u32), tile.stages * stageLength);
    return { operand, input, memory, stride, stageLength, shares };
  },
);

/** Keeps the stages filled. What lies outside the job arrives as zeros. */
export interface Feed {
  /** Makes the first tile ready in stage 0. */
  start(): void;
  /** For each step but the last through the tile at `at`. Nobody reads stage `free` any more. */
  step(at: number, free: number, index: number, count: number): void;
  /** Makes the tile after the one at `at` ready. */
  turnOver(at: number, free: number): void;
  finish(): void;
}

/** Copies run `stages - 1` tiles ahead, spread out among the multiplications. */
export const copyingFeed = /* @__PURE__ */ deviceFunction(
  (t, panels: HalfPanel[], tile: CooperativeTile, job: Job): Feed => {
    const copies = panels.flatMap(({ input, memory, stageLength, shares }) => {
      return shares.map(({ cell, source }) => (at: number, stage: number): void => {
        const [index, valid] = source(at);
        t.async.copy(memory, stage * stageLength + cell, input, index, { valid });
      });
    });
    const awaitOldest = (): void => {
      t.async.wait(tile.stages - 2);
      t.barrier({ memory: "workgroup" });
    };
    return {
      start(): void {
        for (const stage of t.range(tile.stages - 1)) {
          for (const copy of copies) copy(job.kStart + stage * tile.k, stage);
          t.async.commit();
        }
        awaitOldest();
      },
      step(at: number, free: number, index: number, count: number): void {
        const each = Math.ceil(copies.length / count);
        for (const copy of copies.slice(index * each, (index + 1) * each)) {
          copy(at + (tile.stages - 1) * tile.k, free);
        }
      },
      turnOver(): void {
        t.async.commit();
        awaitOldest();
      },
      finish: (): void => t.async.wait(0),
    };
  },
);

/** Needs two stages. While one is read, the tile after it is on its way to registers. */
export const loadingFeed = /* @__PURE__ */ deviceFunction(
  (t, panels: HalfPanel[], tile: CooperativeTile, job: Job): Feed => {
    const words = t.vec4(t.u32);
    const moves = panels.flatMap((panel) => panel.shares.map((share) => ({ panel, share })));
    const held = moves.map(() => words());
    const fetch = (at: number): void => {
      for (const [index, { panel, share }] of moves.entries()) {
        const [from, isInside] = share.source(at);
        held[index] = isInside ? panel.input[from]! : words();
      }
    };
    const turnOver = (next: number, free: number): void => {
      for (const [index, { panel, share }] of moves.entries()) {
        panel.memory[free * panel.stageLength + share.cell] = held[index]!;
      }
      // Loads that start before the barrier are not moved down to their first use.
      fetch(next + tile.k);
      t.barrier({ memory: "workgroup" });
    };
    return {
      start(): void {
        fetch(job.kStart);
        turnOver(job.kStart, 0);
      },
      step(): void {},
      turnOver: (at: number, free: number): void => turnOver(at + tile.k, free),
      finish(): void {},
    };
  },
);
