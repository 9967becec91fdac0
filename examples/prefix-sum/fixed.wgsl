// An inclusive prefix sum of each block of 64 values.
@group(0) @binding(0) var<storage, read> values: array<u32>;
@group(0) @binding(1) var<storage, read_write> sums: array<u32>;

const BLOCK = 64u;
var<workgroup> partial: array<u32, BLOCK>;

@compute @workgroup_size(BLOCK)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) i: u32) {
  partial[i] = values[id.x];
  for (var distance = 1u; distance < BLOCK; distance *= 2u) {
    workgroupBarrier();
    var sum = partial[i];
    if (i >= distance) {
      sum += partial[i - distance];
    }
    // Every invocation must have read its neighbour before any overwrites its own cell.
    workgroupBarrier();
    partial[i] = sum;
  }
  sums[id.x] = partial[i];
}
