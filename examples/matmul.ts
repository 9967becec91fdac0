import { open } from "heddle";
import { matmul } from "./kernels/matmul.js";

const [m, n, k] = [2, 2, 3];

const device = await open();
const a = device.buffer(new Float32Array([1, 2, 3, 4, 5, 6]));
const b = device.buffer(new Float32Array([7, 8, 9, 10, 11, 12]));
const c = device.buffer(new Float32Array(m * n));
await device.run(matmul, { m, n, k, a, b, c }, { threads: [n, m] });
console.log(await c.read()); // Float32Array [58, 64, 139, 154]
device.close();
