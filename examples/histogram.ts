import { open } from "heddle";
import { histogram } from "./kernels/histogram.js";

const text = new TextEncoder().encode("abracadabra!".repeat(1000));

const device = await open();
const words = device.buffer(new Uint32Array(text.buffer));
const bins = device.buffer(new Uint32Array(256));
await device.run(histogram, { words, bins }, { groups: [4] });
for (const [byte, count] of (await bins.read()).entries()) {
  if (count > 0) console.log(String.fromCharCode(byte), count);
}
device.close();
