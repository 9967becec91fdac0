import { transformSync } from "esbuild";
import { i32, kernel, open, read, readWrite } from "heddle";
import { minify_sync } from "terser";
import { expect, test } from "vitest";
import { verify } from "../../src/ir/verify.js";
import { trials } from "../support/needs.js";
import { HOST_BUILTINS, INPUTS, OUTPUTS, randomKernel } from "./random-kernel.js";

const SEEDS = trials(20);

const FORMS = {
  "as written": (code) => code,
  "after esbuild": (code) => transformSync(code, { minify: true }).code,
  "after terser": (code) => minify_sync(code, { compress: { passes: 2 } }).code,
};

test.each(Object.keys(FORMS))("random kernels compute what JavaScript does, %s", async (form) => {
  const device = await open("sim");
  for (let seed = 0; seed < SEEDS; seed++) {
    const text = randomKernel(seed);
    const body = new Function("keep", `${FORMS[form](`keep(${text})`)}`);
    let made: (...args: unknown[]) => void;
    body((kept) => {
      made = kept;
    });
    const about = `seed ${seed}: ${made}`;
    const compiled = kernel(
      { workgroupSize: 1, args: { x: read(i32), out: readWrite(i32) } },
      made,
    );
    verify(compiled.module);
    for (let trial = 0; trial < 4; trial++) {
      const input = Int32Array.from({ length: INPUTS }, (_, at) => {
        return Math.imul(seed * 64 + trial * 8 + at + 1, 0x9e3779b9) >> (trial === 0 ? 3 : 28);
      });
      const expected = new Int32Array(OUTPUTS);
      made(HOST_BUILTINS, { x: input, out: expected });
      const [x, out] = [device.buffer(input), device.buffer(new Int32Array(OUTPUTS))];
      await device.run(compiled, { x, out }, { threads: 1 });
      expect(await out.read(), about).toEqual(expected);
    }
  }
  device.close();
});
