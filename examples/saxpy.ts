import { f32, kernel, open, read, readWrite } from "heddle";

const saxpy = kernel(
  { workgroupSize: 256, args: { a: f32, x: read(f32), y: readWrite(f32) } },
  (t, { a, x, y }) => {
    const i = t.globalId.x;
    if (i < y.length) y[i] = a * x[i] + y[i];
  },
);

const device = await open();
const x = device.buffer(new Float32Array([1, 2, 3]));
const y = device.buffer(new Float32Array([10, 20, 30]));
await device.run(saxpy, { a: 2, x, y }, { threads: 3 });
console.log(await y.read()); // Float32Array [12, 24, 36]
device.close();
