/** `sort` and `argsort` on `cpu` against JavaScript's own, with the copies in and out included. */

import { deepStrictEqual } from "node:assert";
import { argsort, open, sort } from "../../src/index.js";
import { randomFloats } from "../support/random.js";
import type { Row, Suite } from "../support/suite.js";
import { byWallClock, race } from "../support/timing.js";

const LENGTH = 2 ** 22;

async function compare(
  contenders: readonly (() => unknown)[],
  rounds: number,
): Promise<Pick<Row, "oursMs" | "peerMs">> {
  const results: unknown[] = [];
  const timed = contenders.map((contender, index) => {
    return byWallClock(async () => {
      results[index] = await contender();
    });
  });
  const [oursMs, peerMs] = await race(timed, rounds);
  deepStrictEqual(results[0], results[1]);
  return { oursMs, peerMs };
}

export const suite: Suite = async function* () {
  const device = await open("cpu");
  const keys = randomFloats(LENGTH).map((value) => 2 * value - 1);
  const byComparator = (): Uint32Array => {
    return new Uint32Array(LENGTH).map((_, index) => index).sort((a, b) => keys[a] - keys[b]);
  };
  try {
    yield device.info.description;
    const sorts = await compare([() => sort(device, keys), () => keys.slice().sort()], 5);
    yield { name: "sort f32 2^22", peer: "Float32Array.prototype.sort", target: 3, ...sorts };
    const argsorts = await compare([() => argsort(device, keys), byComparator], 3);
    yield { name: "argsort f32 2^22", peer: "indices with a comparator", target: 10, ...argsorts };
  } finally {
    device.close();
  }
};
