/** The same kernels in WGSL, for wgsl_reflect, and in OpenCL C, for Oclgrind. */

export interface Workload {
  readonly name: string;
  readonly wgsl: string;
  readonly opencl: string;
  readonly workgroupSize: number;
  /** The lengths of the f32 buffers `x` and `y`, for so many invocations. */
  lengths(threads: number): [x: number, y: number];
  /** Its absence makes a race, which each checker must then find. */
  readonly guard: { readonly wgsl: string; readonly opencl: string };
  /** The invocations to launch against each peer. */
  readonly threads: { readonly wgsl: number; readonly opencl: number };
}

const BINDINGS = `
  @group(0) @binding(0) var<storage, read> x: array<f32>;
  @group(0) @binding(1) var<storage, read_write> y: array<f32>;`;
const IDS = `@builtin(local_invocation_id) l: vec3u, @builtin(workgroup_id) g: vec3u`;
const PARAMETERS = "global const float *x, global float *y";
const BARRIER = { wgsl: "workgroupBarrier();", opencl: "barrier(CLK_LOCAL_MEM_FENCE);" };

export const WORKLOADS: readonly Workload[] = [
  {
    name: "saxpy",
    wgsl: `${BINDINGS}
      @compute @workgroup_size(64) fn main(${IDS}) {
        let i = g.x * 64u + l.x;
        y[i] = 2.0 * x[i] + y[i];
      }`,
    opencl: `kernel void run(${PARAMETERS}) {
        uint i = get_group_id(0) * 64 + get_local_id(0);
        y[i] = 2.0f * x[i] + y[i];
      }`,
    workgroupSize: 64,
    lengths: (threads) => [threads, threads],
    guard: { wgsl: " + l.x", opencl: " + get_local_id(0)" },
    threads: { wgsl: 2 ** 15, opencl: 2 ** 18 },
  },
  {
    name: "tree reduction",
    wgsl: `${BINDINGS}
      var<workgroup> sums: array<f32, 64>;
      @compute @workgroup_size(64) fn main(${IDS}) {
        sums[l.x] = x[g.x * 64u + l.x];
        workgroupBarrier();
        for (var step = 32u; step > 0u; step = step >> 1u) {
          if (l.x < step) { sums[l.x] = sums[l.x] + sums[l.x + step]; }
          workgroupBarrier();
        }
        if (l.x == 0u) { y[g.x] = sums[0]; }
      }`,
    opencl: `kernel void run(${PARAMETERS}) {
        local float sums[64];
        uint l = get_local_id(0), g = get_group_id(0);
        sums[l] = x[g * 64 + l];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint step = 32; step > 0; step >>= 1) {
          if (l < step) sums[l] += sums[l + step];
          barrier(CLK_LOCAL_MEM_FENCE);
        }
        if (l == 0) y[g] = sums[0];
      }`,
    workgroupSize: 64,
    lengths: (threads) => [threads, threads / 64],
    guard: BARRIER,
    threads: { wgsl: 2 ** 13, opencl: 2 ** 16 },
  },
  {
    name: "tiled matmul",
    wgsl: `${BINDINGS}
      var<workgroup> a: array<f32, 64>;
      var<workgroup> b: array<f32, 64>;
      @compute @workgroup_size(64) fn main(${IDS}) {
        let r = l.x / 8u; let c = l.x % 8u;
        let row = (g.x / 8u) * 8u + r; let column = (g.x % 8u) * 8u + c;
        var sum = 0.0;
        for (var start = 0u; start < 64u; start = start + 8u) {
          a[l.x] = x[row * 64u + start + c];
          b[l.x] = x[(start + r) * 64u + column];
          workgroupBarrier();
          for (var k = 0u; k < 8u; k = k + 1u) { sum = sum + a[r * 8u + k] * b[k * 8u + c]; }
          workgroupBarrier();
        }
        y[row * 64u + column] = sum;
      }`,
    opencl: `kernel void run(${PARAMETERS}) {
        local float a[64], b[64];
        uint l = get_local_id(0), g = get_group_id(0), r = l / 8, c = l % 8;
        uint row = (g / 8) * 8 + r, column = (g % 8) * 8 + c;
        float sum = 0;
        for (uint start = 0; start < 64; start += 8) {
          a[l] = x[row * 64 + start + c];
          b[l] = x[(start + r) * 64 + column];
          barrier(CLK_LOCAL_MEM_FENCE);
          for (uint k = 0; k < 8; k++) sum += a[r * 8 + k] * b[k * 8 + c];
          barrier(CLK_LOCAL_MEM_FENCE);
        }
        y[row * 64 + column] = sum;
      }`,
    workgroupSize: 64,
    lengths: (threads) => [Math.max(threads, 4096), threads],
    guard: BARRIER,
    threads: { wgsl: 2 ** 11, opencl: 2 ** 13 },
  },
];
