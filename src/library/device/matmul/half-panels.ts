/** Tiles of f16 in workgroup memory, laid out as the input is, and the two ways to fill them. */
import { type DeviceArray, deviceFunction, type Vector } from "../../../kernel/language/index.js";
import type { CooperativeTile } from "../../tuning/matmul-shapes.js";
import type { Job, Operand } from "./job.js";

/** The halves in a chunk, which is what one load or copy moves. */
export const CHUNK = 8;

/** One chunk of each tile, which is this invocation's to move. */
interface Share {
  /** Where it goes in a stage. */
  readonly cell: number;
  /** For the tile at `at` in k, these give its index in the input, in elements and in chunks, */
  element(at: number): number;
  chunk(at: number): number;
  /** and whether this element of it belongs to the job. */
  holds(at: number, item: number): boolean;
}

export interface HalfPanel {
  readonly operand: Operand;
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
    const { alongK, start, first, k } = operand;
    const [height, width] = alongK ? [lines, tile.k / CHUNK] : [tile.k, lines / CHUNK];
    const rowsAtOnce = t.localCount / width;
    if (!Number.isInteger(rowsAtOnce) || height % rowsAtOnce !== 0) {
      throw new RangeError("the invocations must share a tile evenly");
    }
    // With an odd stride, the eight rows that a matrix load takes together meet in no bank.
    const stride = width + 1;
    const [top, column] = [t.idiv(t.localIndex, width), t.localIndex % width];
    const pitch = alongK ? k : operand.lines;
    const shares = t.range(0, height, rowsAtOnce).map((down): Share => {
      const [row, across] = [top + down, column * CHUNK];
      const [line, place] = alongK ? [first + row, across] : [first + across, row];
      const origin = start + (alongK ? line * pitch + place : place * pitch + line);
      return {
        cell: top * stride + column + down * stride,
        element: (at: number) => origin + (alongK ? at : at * pitch),
        chunk: (at: number) => {
          return t.idiv(origin, CHUNK) + (alongK ? t.idiv(at, CHUNK) : at * t.idiv(pitch, CHUNK));
        },
        holds: (at: number, item: number) => {
          const [ownLine, ownPlace] = alongK ? [line, place + item] : [line + item, place];
          return ownLine < operand.lines && at + ownPlace < kEnd;
        },
      };
    });
    const stageLength = height * stride;
    const memory = t.workgroupArray(t.vec4(t.u32), tile.stages * stageLength);
    return { operand, memory, stride, stageLength, shares };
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

/** Needs aligned inputs. Copies run `stages - 1` tiles ahead, spread out among the multiplications. */
export const copyingFeed = /* @__PURE__ */ deviceFunction(
  (t, panels: HalfPanel[], tile: CooperativeTile, job: Job): Feed => {
    const copies = panels.flatMap(({ operand, memory, stageLength, shares }) => {
      const chunks = t.view(operand.array, t.vec4(t.u32));
      return shares.map(({ cell, chunk, holds }) => (at: number, stage: number): void => {
        t.async.copy(memory, stage * stageLength + cell, chunks, chunk(at), {
          valid: holds(at, 0),
        });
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
  { uses: { CHUNK } },
  (t, { CHUNK }, panels: HalfPanel[], tile: CooperativeTile, job: Job): Feed => {
    const words = t.vec4(t.u32);
    const load = ({ array, aligned }: Operand, share: Share, at: number): Vector => {
      if (aligned) return share.holds(at, 0) ? t.view(array, words)[share.chunk(at)]! : words();
      const halves = t.range(CHUNK).map((item) => {
        return share.holds(at, item) ? t.u32(t.view(array, t.u16)[share.element(at) + item]!) : 0;
      });
      return words(t.range(0, CHUNK, 2).map((item) => halves[item]! | (halves[item + 1]! << 16)));
    };
    const moves = panels.flatMap((panel) => panel.shares.map((share) => ({ panel, share })));
    const held = moves.map(() => words());
    const fetch = (at: number): void => {
      for (const [index, { panel, share }] of moves.entries()) {
        held[index] = load(panel.operand, share, at);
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
