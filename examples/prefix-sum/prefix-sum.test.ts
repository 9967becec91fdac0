// Finds a race in a WGSL kernel from a Vitest test, with no GPU.
import { readFileSync } from "node:fs";
import { check, formatFinding, load, open } from "heddle";
import { expect, test } from "vitest";

const values = Uint32Array.from({ length: 128 }, (_, index) => index % 7);
const launch = { threads: values.length };

function kernelIn(name: string) {
  return load(readFileSync(new URL(name, import.meta.url)), { name });
}

async function findingsIn(name: string) {
  const args = { values, sums: new Uint32Array(values.length) };
  return (await check(kernelIn(name), args, launch)).findings;
}

test("the checker shows both sides of the race", async () => {
  const [race, ...others] = await findingsIn("racy.wgsl");
  expect(race).toMatchObject({ kind: "race", variable: "partial" });
  expect([race.sourceLine?.trim(), race.other?.sourceLine?.trim()].sort()).toEqual([
    "partial[i] = sum;",
    "sum += partial[i - distance];",
  ]);
  expect(others).toEqual([]);
});

// This is the test to keep. When it fails, it prints each finding with its source lines.
test("a barrier between the reads and the write mends it", async () => {
  expect((await findingsIn("fixed.wgsl")).map(formatFinding).join("\n")).toBe("");
});

test("the mended kernel sums each block", async () => {
  const device = await open("cpu");
  const sums = device.buffer(values.length, { type: "u32" });
  await device.run(kernelIn("fixed.wgsl"), { values: device.buffer(values), sums }, launch);
  const sumUpTo = (end: number) =>
    values.subarray(end - (end % 64), end + 1).reduce((a, b) => a + b);
  expect(await sums.read()).toEqual(values.map((_, index) => sumUpTo(index)));
  device.close();
});
