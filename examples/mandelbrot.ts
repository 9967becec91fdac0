// Usage: tsx examples/mandelbrot.ts [FILE.png] [WIDTH]
import { writeFileSync } from "node:fs";
import { open } from "heddle";
import { PNG } from "pngjs";
import { mandelbrot } from "./kernels/mandelbrot.js";

const file = process.argv[2] ?? "mandelbrot.png";
const width = Number(process.argv[3] ?? 1200);
const height = Math.ceil(width * 0.75);

const device = await open();
const pixels = device.buffer(new Uint32Array(width * height));
await device.run(
  mandelbrot,
  { width, height, corner: [-2.2, -1.2], step: 3.2 / width, limit: 256, pixels },
  { threads: [width, height] },
);
const image = new PNG({ width, height });
image.data = Buffer.from((await pixels.read()).buffer);
writeFileSync(file, PNG.sync.write(image));
console.log(`wrote ${file}`);
device.close();
