/** Ways to time work, and to sum up the times. */
import type { Device } from "../../src/index.js";

/** Does its work once, and gives the milliseconds that took. */
export type Timer = () => Promise<number>;

export function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)]!;
}

export function geometricMean(values: readonly number[]): number {
  return Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);
}

/** The median time of each contender. They take turns, so that drift in the clocks hits all alike. */
export async function race(contenders: readonly Timer[], rounds = 15): Promise<number[]> {
  const times = contenders.map((): number[] => []);
  for (let round = -2; round < rounds; round++) {
    for (const [index, contender] of contenders.entries()) {
      const ms = await contender();
      if (round >= 0) times[index]!.push(ms);
    }
  }
  return times.map(median);
}

export function byWallClock(work: () => unknown): Timer {
  return async (): Promise<number> => {
    const start = performance.now();
    await work();
    return performance.now() - start;
  };
}

/** Under Vulkan an idle card lowers its clock within seconds, and is slow to raise it again. */
export async function warmUp(device: Device, work: () => unknown): Promise<void> {
  await work();
  const end = performance.now() + (device.name === "cuda" ? 50 : 700);
  while (performance.now() < end) {
    for (let round = 0; round < 4; round++) await work();
    await device.finish();
  }
}
