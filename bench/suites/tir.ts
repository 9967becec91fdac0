/** Our `mergepath` argsort against TVM's merge pass, read from its TIR and run by Heddle. */
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { sharedRoot } from "../../scripts/tools.js";
import { argsort, type Device, type Kernel, load } from "../../src/index.js";
import { MERGE_TYPES, prepareMerges, stableOrder } from "../../test/support/reference/mergepath.js";
import { isGpuOrCpu, onDevices } from "../support/devices.js";
import type { Row, Suite } from "../support/suite.js";
import { race } from "../support/timing.js";

const FILE = join(sharedRoot, "kernels", "mergepath.renamed.tir");
const LENGTH = 1_000_003;

async function compare(device: Device, kernel: Kernel, n: number): Promise<Row> {
  const keys = Float32Array.from({ length: n }, (_, i) => Math.imul(i * i + 7, 2654435761) >>> 10);
  const merges = prepareMerges(device, kernel, keys);
  const [input, out] = [device.buffer(keys), device.buffer(n, { type: "u32" })];
  const [oursMs, peerMs] = await race(
    [
      () => device.time(() => argsort(device, input, { algorithm: "mergepath", out })),
      async () => {
        merges.reset();
        await device.finish();
        return device.time(() => merges.run());
      },
    ],
    device.info.gpu ? 15 : 3,
  );
  const wanted = stableOrder(keys);
  for (const [who, buffer] of [
    ["our", out],
    ["TVM's", merges.indices],
  ] as const) {
    const found = await buffer.read();
    if (wanted.some((index, at) => found[at] !== index)) throw new Error(`${who} order is wrong`);
  }
  for (const held of [merges, input, out]) held.destroy();
  const name = `mergepath argsort ${n} on ${device.name}`;
  return { name, peer: "TVM's TIR", oursMs, peerMs, note: "TVM starts from sorted runs of 128" };
}

export const suite: Suite = async function* () {
  if (!existsSync(FILE)) {
    yield "skipped: it needs mergepath.renamed.tir";
    return;
  }
  const kernel = load(readFileSync(FILE), { name: FILE, types: MERGE_TYPES });
  yield* onDevices(isGpuOrCpu, async function* (device) {
    yield await compare(device, kernel, LENGTH);
  });
};
