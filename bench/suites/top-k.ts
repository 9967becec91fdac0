/** `topK` against what a caller would otherwise do: a whole `argsort`. */
import { argsort, type Device, topK } from "../../src/index.js";
import { generate, timeOnDevice } from "../cub/data.js";
import { onDevices } from "../support/devices.js";
import type { Row, Suite } from "../support/suite.js";

const LENGTH = 2 ** 24;
const K = 64;

async function compare(device: Device, rowLength: number): Promise<Row> {
  const keys = await generate(device, "u32", LENGTH);
  const rows = LENGTH / rowLength;
  const empty = (length: number) => device.buffer(length, { type: "u32" });
  const [order, out] = [empty(LENGTH), { keys: empty(rows * K), indices: empty(rows * K) }];
  const options = { rowLength, descending: true };
  const oursMs = await timeOnDevice(device, () => topK(device, keys, K, { ...options, out }));
  const peerMs = await timeOnDevice(device, () =>
    argsort(device, keys, { ...options, out: order }),
  );

  const [top, all] = [await out.indices.read(), await order.read()];
  if (top.some((index, at) => index !== all[Math.floor(at / K) * rowLength + (at % K)])) {
    throw new Error(`topK differs from argsort on ${device.name}`);
  }
  for (const buffer of [keys, order, out.keys, out.indices]) buffer.destroy();
  const name = `top ${K} of u32 2^24, rows of ${rowLength}, on ${device.name}`;
  return { name, peer: "argsort", oursMs, peerMs };
}

export const suite: Suite = () => {
  return onDevices(
    ({ gpu }) => gpu,
    async function* (device) {
      for (const rowLength of [4096, 65_536, LENGTH]) yield await compare(device, rowLength);
    },
  );
};
