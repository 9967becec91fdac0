/** `sim` runs tiles in turn, so each would find a prefix next door. These lay the states out by hand. */
import { describe, expect, it } from "vitest";
import { Device } from "../../src/devices/device.js";
import { openSim } from "../../src/devices/sim/index.js";
import { kernel, open, readWrite, u32 } from "../../src/index.js";
import { forceProfile } from "../../src/library/common/profile.js";
import { scan } from "../../src/library/index.js";
import { LAST_EPOCH, lookBack } from "../../src/library/workgroup/look-back.js";
import { AFFINE, expectSame, plainScan } from "./support.js";

const [TOTAL, PREFIX, EPOCH] = [1, 2, 7];
const totals = AFFINE.values(300);
const prefixes = plainScan(totals, AFFINE, true);

function stateOf(status, value, epoch = EPOCH) {
  return [value & 0xffff, value >>> 16].map((piece) => (epoch * 4 + status) * 0x10000 + piece);
}

/** The tiles up to `finished` have their prefixes, and the later ones only their totals. */
function statesWith(finished) {
  const states = Array.from(totals, (total, tile) => {
    return tile <= finished ? stateOf(PREFIX, prefixes[tile]) : stateOf(TOTAL, total);
  });
  return new Uint32Array(states.flat());
}

async function lookingBack(subgroupSize) {
  const device = await open("sim");
  const args = { states: readWrite(u32), tile: u32, total: u32, out: readWrite(u32) };
  const options = { op: AFFINE.op, identity: AFFINE.identity, epoch: EPOCH, pause: 2 };
  const built = kernel(
    { workgroupSize: 128, subgroupSize, args, uses: { lookBack, options } },
    (t, { states, tile, total, out }, { lookBack, options }) => {
      out[t.localIndex] = lookBack(states, tile, total, options);
    },
  );
  return async (words, tile) => {
    const [states, out] = [device.buffer(words), device.buffer(128, { type: "u32" })];
    await device.run(built, { states, tile, total: totals[tile], out }, { groups: 1 });
    return { out: await out.read(), own: [...(await states.read(2 * tile, 2 * tile + 2))] };
  };
}

describe("look-back", () => {
  it.each([4, 32, 128])("goes back any distance in subgroups of %i", async (size) => {
    const run = await lookingBack(size);
    for (const tile of [0, 1, size, size + 1, 299]) {
      for (const distance of [1, 2, size, size + 1, 2 * size + 3, 1000]) {
        const { out, own } = await run(statesWith(tile - distance), tile);
        expect([...new Set(out)]).toEqual([prefixes[tile - 1] ?? AFFINE.identity]);
        expect(own).toEqual(stateOf(PREFIX, prefixes[tile]));
      }
    }
  });

  it.each([
    ["that is half written", [stateOf(PREFIX, 5)[0], stateOf(TOTAL, 5)[1]]],
    ["from another launch", stateOf(PREFIX, 5, EPOCH - 1)],
  ])("waits at a state %s", async (_, state) => {
    const words = statesWith(2);
    words.set(state, 2 * 8);
    const run = await lookingBack(32);
    await expect(run(words, 10)).rejects.toThrow("this loop never ends");
  });

  it("clears its states before it uses an epoch again", async () => {
    const driver = openSim();
    const launched = [];
    const dispatch = driver.dispatch.bind(driver);
    driver.dispatch = (pipeline) => launched.push(pipeline.reflection.entryPoint);
    const device = new Device(driver);
    forceProfile(device, { forwardProgress: true });
    const data = AFFINE.values(1500);
    const [x, out] = [device.buffer(data), device.buffer(data)];
    const options = { op: AFFINE.op, identity: AFFINE.identity, out };
    for (let call = 0; call <= LAST_EPOCH; call++) await scan(device, x, options);
    expect([launched.indexOf("fill"), launched.length]).toEqual([LAST_EPOCH, LAST_EPOCH + 2]);

    driver.dispatch = dispatch;
    expectSame(await (await scan(device, x, options)).read(), plainScan(data, AFFINE));
  });
});
