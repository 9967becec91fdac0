import { expect, test } from "vitest";
import { load } from "../../src/index.js";
import { bytesFor } from "../../src/values/scalars.js";

function layoutOf(type: string) {
  const source = `struct Block { head: u32, rest: array<${type}> }
    @group(0) @binding(0) var<storage, read_write> block: Block;
    @compute @workgroup_size(1) fn main() { block.head = 1u; }`;
  return load(source).reflection.buffers[0].layout;
}

test.each([
  ["f32", 0, 0],
  ["f32", 2 ** 30, 2 ** 32],
  ["vec3f", 1, 16],
  ["vec3f", 3, 24],
  ["vec3f", 1 + 3, 32],
  ["vec3f", 1 + 3e8, 16 + 16e8],
  ["vec3f", 2 + 3e8, 20 + 16e8],
  ["mat2x3f", 1 + 6e8 + 3, 16 + 32e8 + 16],
])("a word and an array of %s hold %d scalars in %d bytes", (type, count, bytes) => {
  expect(bytesFor(layoutOf(type), count)).toBe(bytes);
});
