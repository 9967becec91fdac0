/** Times sorts of one array, from a typed array to a typed array: transfers count. */
import { type Device, open, sort } from "heddle";
import type { Lap, RaceOptions } from "../common/messages.js";
import { send } from "./port.js";

type Keys = Uint32Array | Float32Array | BigUint64Array;
type Sorter = (keys: Keys) => Keys | Promise<Keys>;

const SHORTEST = 2 ** 10;
const WARM_UP_LENGTH = 2 ** 14;
/** Enough for a browser's coarse clock. */
const BATCH_MILLISECONDS = 30;
/** A contender that needs longer for one sort sits out the greater lengths. */
const PATIENCE_MILLISECONDS = 1500;

function randomKeys(type: RaceOptions["type"], length: number): Keys {
  if (type === "f32") return new Float32Array(length).map(() => Math.random() * 2 - 1);
  const words = new Uint32Array(type === "u64" ? 2 * length : length);
  for (let at = 0; at < words.length; at++) words[at] = Math.random() * 2 ** 32;
  return type === "u64" ? new BigUint64Array(words.buffer) : words;
}

/** The best of three batches. Several inputs take turns, so that no branch predictor learns one. */
async function timeOf(sorter: Sorter, inputs: readonly Keys[]): Promise<number> {
  let best = Number.POSITIVE_INFINITY;
  for (let batch = 0; batch < 3 && (batch === 0 || best < PATIENCE_MILLISECONDS / 5); batch++) {
    const start = performance.now();
    let sorts = 0;
    do await sorter(inputs[sorts++ % inputs.length]!);
    while (performance.now() - start < BATCH_MILLISECONDS);
    best = Math.min(best, (performance.now() - start) / sorts);
  }
  return best;
}

export async function race({ type, longest, devices }: RaceOptions): Promise<string[]> {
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
    for (let length = SHORTEST; length <= longest; length *= 4) {
      const count = Math.ceil(2 ** 17 / length);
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
