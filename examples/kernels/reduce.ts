import { deviceFunction, f32, kernel, read, readWrite } from "heddle";

/** Adds up one value from each invocation, in a tree. Every invocation gets the total. */
const workgroupSum = deviceFunction((t, value: number) => {
  const sums = t.workgroupArray(t.typeOf(value), t.localCount);
  const i = t.localIndex;
  sums[i] = value;
  t.barrier();
  for (let half = t.localCount / 2; half >= 1; half /= 2) {
    if (i < half) sums[i] += sums[i + half];
    t.barrier();
  }
  return sums[0];
});

/** Launch a workgroup for each element of `totals`. Together they cover `x`, of any length. */
export const reduce = kernel(
  {
    name: "reduce",
    workgroupSize: 256,
    args: { x: read(f32), totals: readWrite(f32) },
    uses: { workgroupSum },
  },
  (t, { x, totals }, { workgroupSum }) => {
    let sum = t.f32(0);
    for (let i = t.globalId.x; i < x.length; i += t.groupCount.x * t.localCount) sum += x[i];
    const total = workgroupSum(sum);
    if (t.localIndex === 0) totals[t.groupId.x] = total;
  },
);
