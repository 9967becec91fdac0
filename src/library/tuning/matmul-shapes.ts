/** The compile-time parameters of `matmul`'s kernels. */
import type { DeviceName } from "../../devices/driver.js";

/** A workgroup computes `m` by `n` cells of the product, and takes `k` of the sum at a time. */
export interface Tile {
  readonly m: number;
  readonly n: number;
  readonly k: number;
  /** How many workgroups are to share a multiprocessor. */
  readonly occupancy: number;
}

export interface RegisterTile extends Tile {
  /** An invocation's cells, both multiples of 4. 32 invocations take `4 * rows` by `8 * columns`. */
  readonly rows: number;
  readonly columns: number;
  /** The most elements in one load from an input that lies along k: 1, 2 or 4. */
  readonly run: number;
}

export interface CooperativeTile extends Tile {
  /** A subgroup's cells, both multiples of 16. */
  readonly rows: number;
  readonly columns: number;
  /** Copies of each tile. With 2, tiles come through registers; with more, by asynchronous copies. */
  readonly stages: number;
}

export interface CacheBlock extends Tile {
  /** The registers hold 4 rows of so many cells, a multiple of 4. */
  readonly columns: number;
}

/** For a matrix times a vector: `lines` rows of the matrix, as it is stored, are read at a time. */
export interface VectorShape {
  readonly lines: number;
  /** The invocations that share a row. Each takes `runs` times four elements at a time. */
  readonly lanes: number;
  readonly runs: number;
  readonly occupancy: number;
}

/** A large tile is for products that fill the device with it, and a small one for the rest. */
export interface Shapes {
  readonly large: RegisterTile;
  readonly small: RegisterTile;
  readonly cooperativeLarge: CooperativeTile;
  readonly cooperativeSmall: CooperativeTile;
  readonly blockLarge: CacheBlock;
  readonly blockSmall: CacheBlock;
  /** For a matrix that is stored with a row for each cell of the result, and for its transpose. */
  readonly byRows: VectorShape;
  readonly byColumns: VectorShape;
}

/** The fastest of the variants that bench/tune-matmul.ts tried, with what it saw. */
export interface Measured<Shape> {
  readonly shape: Shape;
  readonly ms: number;
  readonly size: string;
  readonly on: string;
}

export type MeasuredShapes = {
  readonly [Role in keyof Shapes as `${DeviceName} ${Role}`]?: Measured<Shapes[Role]>;
};
