/** `sort` and `argsort` on `cpu` against JavaScript's own, with the copies in and out included. */
import { deepStrictEqual } from "node:assert";
import { argsort, open, sort } from "../src/index.js";
import { type Row, race, type Suite } from "./suite.js";

const LENGTH = 2 ** 22;

function randomKeys(): Float32Array {
  let state = 1;
  return Float32Array.from({ length: LENGTH }, () => {
    state = (Math.imul(state, 1664525) + 1013904223) | 0;
    return state / 2 ** 31;
  });
}

async function compare(
  contenders: readonly (() => unknown)[],
  rounds: number,
): Promise<Pick<Row, "oursMs" | "peerMs">> {
  const results: unknown[] = [];
  const timed = contenders.map((contender, index) => async (): Promise<number> => {
    const start = performance.now();
    results[index] = await contender();
    return performance.now() - start;
  });
  const [oursMs, peerMs] = await race(timed, rounds);
  deepStrictEqual(results[0], results[1]);
  return { oursMs, peerMs };
}

export const suite: Suite = async function* () {
  const device = await open("cpu");
  const keys = randomKeys();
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
