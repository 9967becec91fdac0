import { f16round } from "@petamoriken/float16";
import fc from "fast-check";
import { expect, it } from "vitest";
import { matmul } from "../../src/index.js";
import { describeDevices, describeGpus } from "../support/devices.js";
import { isLong, sampleOf, trials } from "../support/needs.js";
import { expectExact, LAYOUTS, problemOf, referenceCell, stored } from "./matmul-support.js";
import { randomWords } from "./support.js";

const TYPES = ["f32", "f16"];

/** Whole vectors but not whole tiles, and then neither. The last of each is cut into slices. */
const ALIGNED = [
  { m: 72, n: 40, k: 24 },
  { m: 8, n: 104, k: 8 },
  { m: 24, n: 16, k: 264 },
];
const RAGGED = [
  { m: 67, n: 35, k: 21 },
  { m: 33, n: 31, k: 1 },
  { m: 2, n: 3, k: 261 },
];

/** Each is a kernel to compile. The first four have every pair of choices. */
const FIRST_FORMS = [
  { type: "f32", ...LAYOUTS[0], aligned: false },
  { type: "f16", ...LAYOUTS[3], aligned: true },
  { type: "f32", ...LAYOUTS[1], aligned: true },
  { type: "f16", ...LAYOUTS[2], aligned: false },
];
const ALL_FORMS = TYPES.flatMap((type) => {
  return LAYOUTS.flatMap((layout) =>
    [true, false].map((aligned) => ({ type, ...layout, aligned })),
  );
});

describeDevices((getDevice, name, isBrief) => {
  const stride = isBrief ? 3 : 1;

  it.each(isLong ? ALL_FORMS : FIRST_FORMS.slice(0, isBrief ? 2 : 4))(
    "multiplies $type, transposed $transposeA and $transposeB, aligned $aligned",
    async ({ aligned, ...form }) => {
      for (const size of aligned ? ALIGNED : RAGGED) {
        await expectExact(getDevice(), { ...form, ...size });
      }
    },
  );

  it.each([
    { m: 1, n: 1, k: 1 },
    { m: 3, n: 5, k: 7, batch: 50 },
    { m: 300, n: 2, k: 3 },
    ...(name === "sim" ? [] : [{ m: 8, n: 8, k: 129, batch: 256 }]),
    { m: 3, n: 2, k: 5, batch: [2, 4], transposeA: true, transposeB: true, type: "f16" },
    { m: 40, n: 50, k: 0 },
    { m: 0, n: 5, k: 3 },
    { m: 5, n: 0, k: 3 },
  ])("multiplies small and empty matrices: %j", (options) => expectExact(getDevice(), options));

  it.each(
    sampleOf(
      [
        { m: 37, n: 1, k: 1101 },
        { m: 1, n: 1, k: 9001 },
        { m: 1, n: 70, k: 201, transposeB: true, batch: [1, 2] },
        { m: 21, n: 1, k: 532, type: "f16", batch: 2 },
        { m: 132, n: 1, k: 150, transposeA: true },
        { m: 1, n: 131, k: 150, type: "f16", batch: 3 },
      ],
      stride,
      name === "webgpu" ? 1 : 2,
    ),
  )("multiplies by a vector: %j", (options) => expectExact(getDevice(), options));

  it.each([
    { batch: 3 },
    { batch: [1, 3] },
    { batch: [3, 1] },
    { batch: [2, 4], k: 130 },
    { batch: [12, 1], m: 1 },
  ])("shares inputs within a batch: %j", (options) => {
    return expectExact(getDevice(), { m: 12, n: 35, k: 21, ...options });
  });

  it.each(FIRST_FORMS.slice(0, 2))("stays within the bound of float64 for $type", async (form) => {
    const { aligned, ...layout } = form;
    const { type } = layout;
    for (const { m, n, k } of aligned ? ALIGNED : RAGGED) {
      const size = { m, n, k, ...layout };
      const [a, b] = [m * k, k * n].map((length, seed) => {
        const values = Float32Array.from(randomWords(length, seed + 1), (x) => x / 2 ** 31 - 1);
        return type === "f16" ? values.map(f16round) : values;
      });
      const result = await matmul(getDevice(), stored(type, a), stored(type, b), size);
      const shares = result.map((found, cell) => {
        const [sum, magnitude] = referenceCell(problemOf(size), a, b, cell);
        return Math.abs(found - sum) / (k * 2 ** -23 * magnitude);
      });
      expect(Math.max(...shares)).toBeLessThanOrEqual(1);
    }
  });

  it("keeps every bit of f32, and an infinity to its own row", async () => {
    const [m, n, k] = [21, 21, 21];
    const a = Float32Array.from(randomWords(m * k), (word) => 1 + word / 2 ** 32);
    const identity = Float32Array.from({ length: k * n }, (_, at) => Number(at % (n + 1) === 0));
    a[m * k - 1] = Number.POSITIVE_INFINITY;
    const result = await matmul(getDevice(), a, identity, { m, n, k });
    expect(result.subarray(0, -n)).toEqual(a.subarray(0, -n));
    expect(result.at(-1)).toBe(Number.POSITIVE_INFINITY);
  });

  it("multiplies random shapes", async () => {
    const size = fc.integer({ min: 1, max: name === "sim" ? 40 : 140 });
    const varied = isLong ? { transposeA: fc.boolean(), transposeB: fc.boolean() } : {};
    const batch = fc.constantFrom(1, 2, [1, 2], [2, 1]);
    const odd = size.map((length) => length | 1);
    const shapes = fc.record({ m: size, n: size, k: isLong ? size : odd, batch, ...varied });
    const multiplies = fc.asyncProperty(shapes, (options) => expectExact(getDevice(), options));
    await fc.assert(multiplies, { seed: 8, numRuns: trials(12) });
  });
});

describeGpus(
  (getDevice, name) => {
    const forms = TYPES.flatMap((type) => LAYOUTS.map((layout) => ({ type, ...layout })));
    const [m, n, k] = name === "cpu" ? [680, 520, 136] : [2056, 1800, 328];
    it.each(name === "cpu" && !isLong ? forms.slice(0, 1) : forms)(
      "fills the device with large tiles of $type, transposed $transposeA and $transposeB",
      async (form) => {
        await expectExact(getDevice(), { ...form, m, n, k });
        if (name === "cpu" && !isLong) return;
        await expectExact(getDevice(), { ...form, m: m + 1, n: n - 1, k: k + 3 });
      },
    );
  },
  ["cpu"],
);
