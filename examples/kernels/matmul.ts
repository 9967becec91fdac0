import { f32, kernel, read, readWrite, u32 } from "heddle";

const TILE = 16;

/** `c = a * b`, row-major, where `a` is m by k and `b` is k by n. Launch `[n, m]` threads. */
export const matmul = kernel(
  {
    name: "matmul",
    workgroupSize: [TILE, TILE],
    args: { m: u32, n: u32, k: u32, a: read(f32), b: read(f32), c: readWrite(f32) },
    uses: { TILE },
  },
  (t, { m, n, k, a, b, c }, { TILE }) => {
    const tileOfA = t.workgroupArray(t.array(t.f32, TILE), TILE);
    const tileOfB = t.workgroupArray(t.array(t.f32, TILE), TILE);
    const { x, y } = t.localId;
    const { x: column, y: row } = t.globalId;
    let sum = t.f32(0);
    for (const start of t.range(0, k, TILE)) {
      tileOfA[y][x] = row < m && start + x < k ? a[row * k + start + x] : 0;
      tileOfB[y][x] = column < n && start + y < k ? b[(start + y) * n + column] : 0;
      t.barrier();
      for (const i of t.range(TILE)) sum += tileOfA[y][i] * tileOfB[i][x];
      t.barrier();
    }
    if (row < m && column < n) c[row * n + column] = sum;
  },
);
