/** Times sorts of one array, from a typed array to a typed array: transfers count. */

import { type Device, open, sort } from "heddle";
import type { Lap, RaceOptions } from "../common/messages.js";
import { lengthsOf } from "../common/race.js";
import { send } from "./port.js";

type Keys = Uint32Array | Float32Array | BigUint64Array;
type Sorter = (keys: Keys) => Keys | Promise<Keys>;

const BATCHES = 3;
/** In all the inputs of one length together. */
const LEAST_KEYS = 2 ** 17;
const WARM_UP_LENGTH = 2 ** 14;
/** Enough for a browser's coarse clock. */
const BATCH_MILLISECONDS = 30;
/** A sort that takes this long is timed only once. */
const SLOW_MILLISECONDS = 300;
/** A contender that needs longer for one sort sits out the greater lengths. */
const PATIENCE_MILLISECONDS = 1500;

function randomKeys(type: RaceOptions["type"], length: number): Keys {
  if (type === "f32") return new Float32Array(length).map(() => Math.random() * 2 - 1);
  const words = new Uint32Array(type === "u64" ? 2 * length : length);
  for (let at = 0; at < words.length; at++) words[at] = Math.random() * 2 ** 32;
  return type === "u64" ? new BigUint64Array(words.buffer) : words;
}

/** The best of the batches. Several inputs take turns, so that no branch predictor learns one. */
async function timeOf(sorter: Sorter, inputs: readonly Keys[]): Promise<number> {
  let best = Number.POSITIVE_INFINITY;
  for (let batch = 0; batch < BATCHES; batch++) {
    const start = performance.now();
    let sorts = 0;
    do await sorter(inputs[sorts++ % inputs.length]!);
    while (performance.now() - start < BATCH_MILLISECONDS);
    best = Math.min(best, (performance.now() - start) / sorts);
    if (best >= SLOW_MILLISECONDS) break;
  }
  return best;
}

export async function race(options: RaceOptions): Promise<string[]> {
  const { type, devices } = options;
  const sorters = new Map<Lap["contender"], Sorter>([["native", (keys) => keys.toSorted()]]);
  const opened: Device[] = [];
  try {
    for (const name of devices) {
      const device = await open(name);
      opened.push(device);
      sorters.set(name, (keys) => sort(device, keys));
    }
    // Engines optimise only the code that has run for a while.
    for (const sorter of sorters.values()) await timeOf(sorter, [randomKeys(type, WARM_UP_LENGTH)]);
    for (const length of lengthsOf(options)) {
      const count = Math.ceil(LEAST_KEYS / length);
      const inputs = Array.from({ length: count }, () => randomKeys(type, length));
      const expected = inputs[0]!.toSorted();
      for (const [contender, sorter] of sorters) {
        // This first call also compiles the kernels.
        const sorted = contender === "native" ? expected : await sorter(inputs[0]!);
        if (sorted.length !== length || sorted.some((key, at) => key !== expected[at])) {
          throw new Error(`${contender} sorted ${length} keys wrongly`);
        }
        const milliseconds = await timeOf(sorter, inputs);
        send({ lap: { contender, length, milliseconds } });
        if (milliseconds > PATIENCE_MILLISECONDS) sorters.delete(contender);
      }
    }
    return opened.map(({ info }) => info.description);
  } finally {
    for (const device of opened) device.close();
  }
}
