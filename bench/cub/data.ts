/** Inputs, checksums and timing on the device, the same as peers.cuh has for CUB. */
import { type Device, type DeviceBuffer, kernel, read, readWrite, u32 } from "../../src/index.js";
import { median, warmUp } from "../support/timing.js";

const mix = (value: number): number => {
  let x = (value ^ (value >>> 16)) * 0x7feb352d;
  x = (x ^ (x >>> 15)) * 0x846ca68b;
  return x ^ (x >>> 16);
};

const GRID = { groups: 1024 };
const shape = { workgroupSize: 256, unchecked: true };

type Pattern = "random" | "index" | "odd";

function generator(pattern: Pattern) {
  const args = { words: readWrite(u32), length: u32 };
  return kernel(
    { ...shape, args, uses: { mix, pattern } },
    (t, { words, length }, { mix, pattern }) => {
      for (const i of t.range(t.globalId.x, length, t.groupCount.x * t.localCount)) {
        if (pattern === "index") words[i] = i;
        else words[i] = pattern === "odd" ? mix(i + 1) & 1 : mix(i + 1);
      }
    },
  );
}

const GENERATORS = {
  random: generator("random"),
  index: generator("index"),
  odd: generator("odd"),
};

const summer = kernel(
  { ...shape, args: { words: read(u32), length: u32, sum: readWrite(u32) }, uses: { mix } },
  (t, { words, length, sum }, { mix }) => {
    let own = t.u32(0);
    for (const i of t.range(t.globalId.x, length, t.groupCount.x * t.localCount)) {
      own += mix(words[i] + mix(~i));
    }
    t.atomic.add(sum, 0, own);
  },
);

const spinner = kernel(
  { workgroupSize: 1, args: { rounds: u32, spun: readWrite(u32) }, uses: { mix } },
  (t, { rounds, spun }, { mix }) => {
    let state = rounds;
    for (const _ of t.range(rounds)) state = mix(state);
    spun[0] = state;
  },
);

/** The same memory as words. It must not outlive the buffer. */
function asWords(buffer: DeviceBuffer): DeviceBuffer<Uint32Array> {
  const view = { type: { value: "u32" }, destroyed: { value: buffer.destroyed } };
  return Object.create(buffer, view);
}

/** "random" gives the peers' keys, "index" their values, and "odd" the flags of the odd keys. */
export async function generate<Type extends "u32" | "u64">(
  device: Device,
  type: Type,
  length: number,
  pattern: Pattern = "random",
) {
  const buffer = device.buffer(length, { type });
  await device.run(
    GENERATORS[pattern],
    { words: asWords(buffer), length: buffer.byteLength / 4 },
    GRID,
  );
  return buffer;
}

/** Of the first `length` elements, and their order. */
export async function checksum(
  device: Device,
  buffer: DeviceBuffer,
  length: number = buffer.length,
): Promise<number> {
  const sum = device.buffer(1, { type: "u32" });
  const words = (length * (buffer.byteLength / buffer.length)) / 4;
  await device.run(summer, { words: asWords(buffer), length: words, sum }, GRID);
  const [result] = await sum.read();
  sum.destroy();
  return result;
}

const lastTimed = new WeakMap<Device, number>();

/** The median. A kernel keeps the card busy while the host queues, so no launch latency is timed. */
export async function timeOnDevice(
  device: Device,
  work: () => unknown,
  rounds = 15,
): Promise<number> {
  const isWarm = performance.now() - (lastTimed.get(device) ?? -Infinity) < 2000;
  await (isWarm ? work() : warmUp(device, work));
  const spun = device.buffer(1, { type: "u32" });
  const times: number[] = [];
  for (let round = -2; round < rounds; round++) {
    await device.run(spinner, { rounds: 30_000, spun }, { groups: 1 });
    const ms = await device.time(work);
    if (round >= 0) times.push(ms);
  }
  spun.destroy();
  lastTimed.set(device, performance.now());
  return median(times);
}
