/** hotsort.cl, as HotSort's generator wrote it, beside the library's own `hotsort`. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { sharedRoot } from "../../scripts/tools.js";
import { type Device, sort } from "../../src/index.js";
import { Hotsort, hotsortKeys, RECIPES } from "../../test/support/reference/hotsort.js";
import { isGpuOrCpu, onDevices } from "../support/devices.js";
import type { Row, Suite } from "../support/suite.js";
import { race } from "../support/timing.js";

const LENGTHS = [65_536, 1_048_576, 2_097_153];

async function* compare(device: Device, length: number): AsyncGenerator<Row> {
  const data = hotsortKeys(length);
  const expected = data.toSorted();
  const [keys, out] = [device.buffer(data), device.buffer(new BigUint64Array(length))];
  for (const recipe of RECIPES) {
    const reference = new Hotsort(device, data);
    const contenders = [
      () => sort(device, keys, { algorithm: "hotsort", out }),
      () => reference.run(recipe),
    ];
    const timed = contenders.map((run) => () => device.time(run));
    const [oursMs, peerMs] = await race(timed, device.name === "cpu" ? 3 : 15);
    for (const sorted of [await out.read(), await reference.finish()]) {
      if (sorted.some((key, at) => key !== expected[at])) {
        throw new Error(`${length} keys are not sorted on ${device.name}`);
      }
    }
    const note = `${(length / peerMs / 1e3).toFixed(0)} M keys/s for hotsort.cl`;
    yield {
      name: `hotsort u64 ${length} on ${device.name}`,
      peer: `hotsort.cl, ${recipe} recipe`,
      oursMs,
      peerMs,
      note,
    };
  }
  keys.destroy();
  out.destroy();
}

export const suite: Suite = async function* () {
  if (!existsSync(join(sharedRoot, "kernels", "hotsort.cl"))) {
    yield "skipped: it needs the reference kernels";
    return;
  }
  yield* onDevices(isGpuOrCpu, async function* (device) {
    for (const length of LENGTHS) yield* compare(device, length);
  });
};
