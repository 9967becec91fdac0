import { expect, test } from "vitest";
import { seriesOf } from "../../playground/worker/series.js";
import { load } from "../../src/index.js";

test("each member of a block is a series of its own bytes", () => {
  const source = `struct Block { count: u32, grid: array<array<f32, 3>, 2>, rest: array<vec2f> }
    @group(0) @binding(0) var<storage, read_write> block: Block;
    @compute @workgroup_size(1) fn main() { block.count = 1u; }`;
  const { layout } = load(source).reflection.buffers[0];
  const series = seriesOf("block", layout, new Uint8Array(2 ** 25), true);
  expect(series.map(({ name, rows, bytes }) => [name, rows, bytes.length])).toEqual([
    ["block.count", 1, 4],
    ["block.grid", 6, 24],
    ["block.rest (first 16 MiB)", 2 ** 21, 2 ** 24],
  ]);
});
