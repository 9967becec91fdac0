/** What the tuner tries for each role in matmul's tables, the likeliest first, and on which product. */
import type { DeviceInfo } from "../../src/index.js";
import type {
  CacheBlock,
  CooperativeTile,
  RegisterTile,
  Shapes,
  VectorShape,
} from "../../src/library/tuning/matmul-shapes.js";
import type { Size } from "./product.js";

type Rows = readonly (readonly number[])[];

const registerTiles = (table: Rows): RegisterTile[] => {
  return table.map(([m, n, k, rows, columns, run, occupancy]) => {
    return { m, n, k, rows, columns, run, occupancy };
  });
};

const cooperativeTiles = (table: Rows): CooperativeTile[] => {
  return table.map(([m, n, k, rows, columns, stages, occupancy]) => {
    return { m, n, k, rows, columns, stages, occupancy };
  });
};

const cacheBlocks = (table: Rows): CacheBlock[] => {
  return table.map(([m, n, k, columns]) => ({ m, n, k, columns, occupancy: 1 }));
};

const vectorShapes = (table: Rows): VectorShape[] => {
  return table.map(([lines, lanes, runs, occupancy]) => ({ lines, lanes, runs, occupancy }));
};

const LARGE = registerTiles([
  [128, 128, 16, 16, 8, 4, 2],
  [128, 128, 8, 16, 8, 2, 2],
  [128, 128, 8, 8, 8, 1, 2],
  [256, 128, 8, 16, 8, 2, 1],
  [128, 128, 16, 8, 8, 2, 2],
  [128, 128, 16, 8, 16, 4, 2],
  [128, 64, 16, 8, 8, 4, 3],
  [128, 64, 16, 16, 8, 4, 4],
]);

const SMALL = registerTiles([
  [64, 64, 16, 8, 4, 2, 4],
  [64, 64, 16, 8, 8, 4, 4],
  [128, 64, 16, 8, 8, 4, 2],
  [64, 64, 16, 8, 4, 2, 2],
  [64, 64, 32, 8, 4, 4, 2],
  [64, 64, 8, 8, 8, 2, 8],
  [64, 64, 16, 4, 4, 1, 2],
]);

const COPYING_LARGE = cooperativeTiles([
  [128, 128, 64, 64, 64, 3, 2],
  [128, 256, 64, 64, 64, 4, 1],
  [256, 128, 64, 64, 64, 4, 1],
  [128, 256, 64, 64, 64, 3, 1],
  [128, 128, 32, 64, 64, 5, 2],
  [128, 256, 32, 64, 64, 6, 1],
  [256, 128, 64, 64, 64, 3, 1],
  [128, 256, 64, 64, 64, 2, 1],
]);

const COPYING_SMALL = cooperativeTiles([
  [64, 64, 64, 32, 32, 3, 3],
  [64, 128, 64, 32, 64, 4, 2],
  [64, 128, 64, 32, 32, 4, 2],
  [64, 64, 64, 32, 32, 4, 3],
  [128, 64, 64, 64, 32, 3, 2],
]);

const LOADING_LARGE = cooperativeTiles([
  [128, 128, 32, 64, 64, 2, 2],
  [128, 128, 32, 64, 32, 2, 2],
  [128, 128, 32, 32, 64, 2, 2],
  [64, 128, 32, 32, 64, 2, 3],
  [128, 64, 32, 64, 32, 2, 3],
]);

const LOADING_SMALL = cooperativeTiles([
  [64, 64, 32, 32, 32, 2, 2],
  [64, 64, 64, 32, 32, 2, 2],
  [64, 128, 32, 32, 64, 2, 2],
]);

const BLOCKS = cacheBlocks([
  [128, 256, 256, 8],
  [128, 256, 128, 8],
  [256, 256, 128, 8],
  [256, 256, 256, 8],
  [128, 128, 256, 8],
  [128, 192, 128, 12],
]);

const SMALL_BLOCKS = cacheBlocks([
  [64, 64, 128, 8],
  [64, 64, 256, 8],
  [64, 64, 64, 8],
]);

const BY_ROWS = vectorShapes([
  [4, 32, 4, 8],
  [8, 32, 8, 4],
  [2, 64, 4, 8],
  [1, 128, 4, 8],
  [2, 128, 2, 8],
]);

const BY_COLUMNS = vectorShapes([
  [16, 8, 4, 8],
  [8, 32, 2, 4],
  [8, 32, 1, 8],
  [32, 8, 2, 4],
  [4, 32, 4, 8],
]);

const onOneThread = (...runs: number[]) => vectorShapes(runs.map((count) => [1, 1, count, 1]));

export function variantsFor({ name, asyncCopies }: DeviceInfo): {
  [Role in keyof Shapes]: Shapes[Role][];
} {
  return {
    large: LARGE,
    small: SMALL,
    cooperativeLarge: asyncCopies ? COPYING_LARGE : LOADING_LARGE,
    cooperativeSmall: asyncCopies ? COPYING_SMALL : LOADING_SMALL,
    blockLarge: BLOCKS,
    blockSmall: SMALL_BLOCKS,
    byRows: name === "cpu" ? onOneThread(8, 4, 2, 16) : BY_ROWS,
    byColumns: name === "cpu" ? onOneThread(256, 64, 1024) : BY_COLUMNS,
  };
}

/** Each takes a GPU longer than the host needs to launch it. */
export const SIZES: Record<keyof Shapes, Size> = {
  large: { m: 4096, n: 4096, k: 4096 },
  small: { m: 1024, n: 1024, k: 1024 },
  cooperativeLarge: { m: 4096, n: 4096, k: 4096 },
  cooperativeSmall: { m: 1024, n: 1024, k: 4000 },
  blockLarge: { m: 1024, n: 1024, k: 1024 },
  blockSmall: { m: 256, n: 256, k: 512 },
  byRows: { m: 8192, n: 1, k: 4096 },
  byColumns: { m: 8192, n: 1, k: 4096 },
};
