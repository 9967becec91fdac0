/**
 * The peak memory of a process that checks 2^20 invocations, at every subgroup size, as they read
 * and write every element of a 16 MB buffer. Bytes are the worst case: each needs its own records.
 */
import { check, kernel, readWrite, u8, u32 } from "../../src/index.js";

const THREADS = 2 ** 20;
const type = process.argv[2] === "u8" ? u8 : u32;
const update = kernel({ workgroupSize: 256, args: { x: readWrite(type) } }, (t, { x }) => {
  const start = t.groupId.x * t.localCount + t.subgroupId * t.subgroupSize + t.laneId;
  for (const i of t.range(start, x.length, t.groupCount.x * t.localCount)) x[i]! += 1;
});
const x = type === u8 ? new Uint8Array(2 ** 24) : new Uint32Array(2 ** 22);
const start = performance.now();
const { findings } = await check(update, { x }, { threads: THREADS });
if (findings.length > 0) throw new Error(findings[0]!.message);
const [seconds, megabytes] = [
  (performance.now() - start) / 1000,
  process.resourceUsage().maxRSS / 1000,
];
console.log(
  `2^20 invocations over 16 MB of ${type.name}: ${megabytes.toFixed(0)} MB at the peak, ${seconds.toFixed(1)} s`,
);
