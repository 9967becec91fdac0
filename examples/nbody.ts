import { open } from "heddle";
import { nbody } from "./kernels/nbody.js";

// A ring of bodies at rest, which falls in on itself.
const count = 128;
const ring = new Float32Array(count * 4);
for (let i = 0; i < count; i++) {
  const angle = (2 * Math.PI * i) / count;
  ring.set([Math.cos(angle), Math.sin(angle), 0, 1 / count], i * 4);
}

const device = await open();
const velocities = device.buffer(new Float32Array(count * 4));
let [bodies, moved] = [device.buffer(ring), device.buffer(ring)];
for (let step = 0; step < 20; step++) {
  await device.run(nbody, { dt: 0.05, bodies, velocities, moved }, { threads: count });
  [bodies, moved] = [moved, bodies];
}
const [x, y] = await bodies.read();
console.log(`the radius is now ${Math.hypot(x, y).toFixed(2)}`);
device.close();
