import { f32, kernel, read, readWrite } from "heddle";

/** Launch a thread for each element. */
export const saxpy = kernel(
  { name: "saxpy", workgroupSize: 256, args: { a: f32, x: read(f32), y: readWrite(f32) } },
  (t, { a, x, y }) => {
    const i = t.globalId.x;
    if (i < y.length) y[i] = a * x[i] + y[i];
  },
);
