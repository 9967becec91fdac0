import { f32, kernel, readWrite, u32, vec2 } from "heddle";

/** Draws RGBA pixels, `step` apart from `corner`. Launch a thread for each. */
export const mandelbrot = kernel(
  {
    name: "mandelbrot",
    workgroupSize: [16, 16],
    args: {
      width: u32,
      height: u32,
      corner: vec2(f32),
      step: f32,
      limit: u32,
      pixels: readWrite(u32),
    },
    // Iterating magnifies any difference, so every device must round alike.
    precise: true,
  },
  (t, { width, height, corner, step, limit, pixels }) => {
    const { x, y } = t.globalId;
    if (x >= width || y >= height) return;
    const c = corner.add(t.vec2(t.f32(x), t.f32(y)).mul(step));
    let [re, im, count] = [t.f32(0), t.f32(0), t.u32(0)];
    while (count < limit && re * re + im * im <= 4) {
      [re, im] = [re * re - im * im + c.x, 2 * re * im + c.y];
      count++;
    }
    const [red, green, blue] = [12, 6, 3].map((rate) => Math.min(count * rate, 255));
    const colour = count === limit ? 0 : red | (green << 8) | (blue << 16);
    pixels[y * width + x] = colour | 0xff000000;
  },
);
