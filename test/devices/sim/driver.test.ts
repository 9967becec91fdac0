import { readFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { describe, expect, it } from "vitest";
import { Device } from "../../../src/devices/device.js";
import { openSim } from "../../../src/devices/sim/index.js";
import { load } from "../../../src/index.js";
import { lacks, sharedPath } from "../../support/needs.js";

/** Counts `cell` up to `limit`. */
const count = load(
  `heddle-ir 1
  struct $Push size(4) {
    limit: u32 offset(0)
  }
  global @cell: ptr<storage, u32> binding(0, 0)
  global @arguments: ptr<push, $Push> read
  kernel @main workgroup_size(1, 1, 1) {
    %at: ptr<push, u32> = member @arguments [index 0]
    %limit: u32 = load %at
    loop ^count {
      %old: u32 = load @cell
      %done: bool = ge %old, %limit
      if %done {
        exit ^count
      }
      %new: u32 = add %old, u32(1)
      store @cell, %new
    }
    return
  }`,
  { name: "count.ir", from: "ir" },
);

const ONE_GROUP = { groups: 1 };
const FOR_AGES = 2 ** 32 - 1;

describe("the sim device", () => {
  it.each([0, 3, 256, 1.5])("refuses subgroups of %d", (subgroupSize) => {
    expect(() => openSim({ subgroupSize })).toThrow("a power of two from 1 to 128");
  });

  it("does its work in the order of the calls, with the arguments of each", async () => {
    const device = new Device(openSim());
    const cell = device.buffer(new Uint32Array(1));
    const reads = [5, 9].map((limit) => {
      void device.run(count, { cell, limit }, ONE_GROUP);
      return cell.read();
    });
    const update = Uint32Array.of(100);
    cell.write(update);
    update[0] = 0;
    reads.push(cell.read());
    device.close();
    expect((await Promise.all(reads)).map(([value]) => value)).toEqual([5, 9, 100]);
  });

  it("lets timers fire during a long launch, and can abort it", async () => {
    const device = new Device(openSim());
    const cell = device.buffer(new Uint32Array(1));
    await device.run(count, { cell, limit: FOR_AGES }, ONE_GROUP);
    const pending = cell.read();
    await setTimeout(5);
    device.abort();
    await expect(pending).rejects.toThrow("aborted");
    expect((await cell.read())[0]).toBeGreaterThan(0);
  });

  it("gives a launch's failure to the next call that waits, and then works again", async () => {
    const device = new Device(openSim({ stepLimit: 10_000 }));
    const cell = device.buffer(new Uint32Array(1));
    await device.run(count, { cell, limit: FOR_AGES }, ONE_GROUP);
    await expect(device.finish()).rejects.toMatchObject({
      code: "limit",
      file: "count.ir",
      line: 10,
    });
    cell.write(Uint32Array.of(0));
    await device.run(count, { cell, limit: 3 }, ONE_GROUP);
    expect([...(await cell.read())]).toEqual([3]);
  });

  it("times the work, and not the pauses in it", async () => {
    const device = new Device(openSim());
    const cell = device.buffer(new Uint32Array(1));
    expect(await device.time(() => setTimeout(20))).toBe(0);
    const run = () => device.run(count, { cell, limit: 1000 }, ONE_GROUP);
    expect(await device.time(run)).toBeGreaterThan(0);
  });

  it.skipIf(lacks("shared"))(
    "stops the reference matmul, whose default load step is 0",
    async () => {
      const text = readFileSync(sharedPath("kernels", "matmul.mvk.log"), "utf8");
      const device = new Device(openSim());
      const [a, b, d] = [0, 1, 2].map(() => device.buffer(new ArrayBuffer(64 * 64 * 4)));
      const push = Uint32Array.of(64, 64, 64, 64, 64, 64, 64, 1, 1, 1, 1, 0, 0, 0);
      await device.run(load(text), { "0.0": a, "0.1": b, "0.2": d, push }, ONE_GROUP);
      await expect(device.finish()).rejects.toThrow(/:298:1: this loop never ends/);
    },
  );
});
