import { open } from "heddle";
import { reduce } from "./kernels/reduce.js";

const device = await open();
const x = device.buffer(Float32Array.from({ length: 100_000 }, (_, i) => i % 10));
const partial = device.buffer(new Float32Array(64));
const total = device.buffer(new Float32Array(1));
await device.run(reduce, { x, totals: partial }, { groups: [64] });
await device.run(reduce, { x: partial, totals: total }, { groups: [1] });
console.log((await total.read())[0]); // 450000
device.close();
