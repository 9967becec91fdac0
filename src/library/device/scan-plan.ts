/** Queues a scan: in one pass by look-back where that is safe, and else as reduce-then-scan. */
import type { DeviceBuffer } from "../../devices/buffer.js";
import type { Call } from "../common/call.js";
import type { Extent } from "../common/extent.js";
import { fillWords } from "../common/fill.js";
import { type NumberType, typeNamed } from "../common/types.js";
import { stateBytes } from "../workgroup/look-back.js";
import type { Combining } from "./combining.js";
import { type Carry, scanChunks, scanTiles } from "./scan-kernels.js";
import { tileCount, tilingFor } from "./tiling.js";
import { type Totals, writeTotals } from "./totals.js";

export interface Schedule {
  /** Rules out look-back, whose grouping of the tiles differs from run to run. */
  readonly deterministic: boolean;
  /** How many scans this one is the tile totals of. */
  readonly level: number;
}

/** Queues whatever must run before the tiles of `x` can learn what precedes each. */
export async function prepareCarries(
  call: Call,
  job: Omit<Totals, "output">,
  x: DeviceBuffer,
  extent: Extent,
  { deterministic, level }: Schedule,
): Promise<{ carry: Carry; carries?: DeviceBuffer }> {
  const { sum, operator, tiling } = job;
  const tiles = tileCount(tiling, extent.capacity);
  if (tiles === 1) return { carry: { from: "nowhere" } };

  if (call.profile.forwardProgress && tiling.shape && tiling.subgroupSize > 1 && !deterministic) {
    const wide = sum.bytes >= 4 && call.device.info.features.includes("int64-atomics");
    const word = typeNamed(wide ? "u64" : "u32");
    const bytes = tiles * stateBytes(sum, word);
    const carries = call.scratch("tile states", bytes);
    await fillWords(call, carries, bytes / 4);
    return { carry: { from: "look-back", word }, carries };
  }

  const totals = call.scratch(`totals ${level}`, tiles * sum.bytes);
  await writeTotals(call, { ...job, output: sum }, { x, totals }, extent);
  const ofTotals = { sum, operator, type: sum, inclusive: false, x: totals, out: totals };
  await queueScan(call, ofTotals, { capacity: tiles }, { deterministic, level: level + 1 });
  return { carry: { from: "prefixes" }, carries: totals };
}

export interface ScanJob extends Combining {
  readonly type: NumberType;
  readonly inclusive: boolean;
  readonly x: DeviceBuffer;
  /** It may be `x`. Only the last launch writes it. */
  readonly out: DeviceBuffer;
}

export async function queueScan(
  call: Call,
  { x, out, sum, operator, type, inclusive }: ScanJob,
  extent: Extent,
  schedule: Schedule = { deterministic: false, level: 0 },
): Promise<void> {
  if (extent.capacity === 0) return;
  const tiling = tilingFor(call, "scan", sum.bytes);
  const totals = { sum, operator, tiling, input: type };
  const { carry, carries } = await prepareCarries(call, totals, x, extent, schedule);
  const [counted, inPlace] = [extent.count !== undefined, x === out];
  const build = tiling.shape ? scanTiles : scanChunks;
  const built = build({ sum, operator, tiling, type, inclusive, carry, counted, inPlace });
  await call.run(built, { x, out, carries, ...extent }, tileCount(tiling, extent.capacity));
}
