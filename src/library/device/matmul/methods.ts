/** Each way to multiply, as a kernel for one problem together with what it takes to launch it. */
import type { Kernel } from "../../../kernel/kernel.js";
import type {
  CacheBlock,
  CooperativeTile,
  RegisterTile,
  Tile,
  VectorShape,
} from "../../tuning/matmul-shapes.js";
import { cacheBlockKernel } from "./cache-blocks.js";
import { cooperativeKernel, type Unit } from "./cooperative.js";
import { CHUNK } from "./half-panels.js";
import type { Form, Sizes } from "./job.js";
import { matrixVectorKernel, vectorTile } from "./matrix-vector.js";
import { registerTileKernel } from "./register-tiles.js";

export interface Problem extends Sizes, Omit<Form, "aligned"> {}

export interface Method {
  readonly tile: Tile;
  /** About the length in k that takes as long as storing a slice's sums and adding them up. */
  readonly sliceCost: number;
  /** Building one takes a while, and a method may be weighed and passed over. */
  kernel(): Kernel<unknown>;
}

/** `width` is the length of the kernel's vectors, and `lengths` are others that it must divide. */
function formOf(problem: Problem, width: number, ...lengths: number[]): Form {
  const { m, n, k, type, transposeA, transposeB } = problem;
  const rows = [transposeA ? m : k, transposeB ? k : n, ...lengths];
  return { type, transposeA, transposeB, aligned: rows.every((length) => length % width === 0) };
}

export function byRegisterTiles(problem: Problem, tile: RegisterTile): Method {
  const form = formOf(problem, 4, problem.n);
  return { tile, sliceCost: 64, kernel: () => registerTileKernel({ form, tile }) };
}

export function byCacheBlocks(problem: Problem, tile: CacheBlock): Method {
  const form = formOf(problem, 4, problem.n);
  return { tile, sliceCost: 128, kernel: () => cacheBlockKernel({ form, tile }) };
}

export function byCooperativeTiles(problem: Problem, wanted: CooperativeTile, unit: Unit): Method {
  const form = formOf(problem, CHUNK);
  // Ragged rows are gathered in registers, which have no room for a deep tile.
  const tile = form.aligned ? wanted : { ...wanted, k: Math.min(wanted.k, 32), stages: 2 };
  return { tile, sliceCost: 256, kernel: () => cooperativeKernel({ form, tile, unit }) };
}

/** For a problem whose n is 1. */
export function byMatrixVector(problem: Problem, shape: VectorShape): Method {
  const { type, transposeA, m, k } = problem;
  const form = { type, transposeA, transposeB: true, aligned: (transposeA ? m : k) % 4 === 0 };
  const tile = vectorTile(form, shape);
  const sliceCost = transposeA ? 32 : 2048;
  return { tile, sliceCost, kernel: () => matrixVectorKernel({ form, shape }) };
}
