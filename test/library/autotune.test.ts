import { describe, expect, it, vi } from "vitest";
import { autotune, HeddleError, kernel, open, readWrite, u32 } from "../../src/index.js";
import { describeDevices } from "../support/devices.js";

const LENGTH = 256;

/** Adds one in place. It is wrong unless `threads * each` divides the length. */
function incrementer({ threads, each }) {
  return kernel(
    { workgroupSize: threads, args: { x: readWrite(u32) }, uses: { each } },
    (t, { x }, { each }) => {
      if (each === 0) throw new RangeError("each must be positive");
      for (const step of t.range(each)) x[t.globalId.x * each + step] += 1;
    },
  );
}

function optionsFor(device, x) {
  return {
    build: incrementer,
    run(built, { threads, each }) {
      return device.run(built, { x }, { groups: Math.floor(LENGTH / (threads * each)) });
    },
    outputs: [x],
    verify: (found) => found.every((value) => value === 8),
  };
}

describeDevices((getDevice) => {
  it("drops wrong and refused variants, and leaves the outputs as they were", async () => {
    const device = getDevice();
    const x = device.buffer(new Uint32Array(LENGTH).fill(7));
    const variants = [
      { threads: 64, each: 1 },
      { threads: 64, each: 5 },
      { threads: 8192, each: 1 },
      { threads: 64, each: 0 },
      { threads: 32, each: 2 },
    ];
    const tuned = await autotune(device, { variants, ...optionsFor(device, x) });
    const outcomes = tuned.trials.map(({ status, error }) => error?.code ?? status);
    expect(outcomes).toEqual(["timed", "wrong", "limit", "invalid", "timed"]);
    expect(tuned.ms).toBe(Math.min(tuned.trials[0].ms, tuned.trials[4].ms));
    expect(tuned.built.reflection.workgroupSize[0]).toBe(tuned.variant.threads);
    expect(await x.read()).toEqual(new Uint32Array(LENGTH).fill(7));
  });
});

/** On a device whose clock shows the `cost` of each run, slowed by `noise` for each sample. */
async function withCosts(options, noise = () => 1) {
  const device = await open("sim");
  let clock = 0;
  vi.spyOn(device, "time").mockImplementation(async (work) => {
    const start = clock;
    await work();
    return (clock - start) * noise();
  });
  const run = (cost) => {
    clock += cost;
  };
  return autotune(device, {
    build: ({ cost }) => cost,
    run,
    outputs: [],
    verify: () => true,
    ...options,
  });
}

describe("the search", () => {
  it("tries every combination, and reports each as it goes", async () => {
    const heard = [];
    const variants = { cost: [3, 0.25, 2], tag: ["a", "b"] };
    const { variant, ms, trials } = await withCosts({
      variants,
      onTrial: (trial) => heard.push(trial),
    });
    expect([variant, ms]).toEqual([{ cost: 0.25, tag: "a" }, 0.25]);
    expect(trials.map(({ variant }) => variant.cost + variant.tag).join()).toBe(
      "3a,3b,0.25a,0.25b,2a,2b",
    );
    expect(heard).toEqual(trials);
  });

  it("is not misled by a slow spell", async () => {
    let samples = 0;
    const variants = { cost: [10, 11] };
    const { variant, ms } = await withCosts({ variants }, () => (samples++ < 4 ? 3 : 1));
    expect([variant.cost, ms]).toEqual([10, 10]);
  });

  it("stops at the time limit, but not before one variant is right", async () => {
    const verify = vi.fn().mockReturnValueOnce(false).mockReturnValue(true);
    const { trials } = await withCosts({ variants: { cost: [1, 3, 2] }, verify, timeLimit: 0 });
    expect(trials.map(({ status }) => status)).toEqual(["wrong", "timed"]);
  });

  it("lets a fault in the caller's own code through", async () => {
    const tuning = withCosts({ variants: [{ cost: 1 }], verify: () => null.length });
    await expect(tuning).rejects.toBeInstanceOf(TypeError);
  });
});

describe("bad arguments", async () => {
  const device = await open("sim");
  const x = device.buffer(LENGTH, { type: "u32" });
  const good = { variants: [{ threads: 64, each: 1 }], ...optionsFor(device, x) };

  it.each([
    [{}, "no variant is left (1 wrong, 0 refused)"],
    [{ variants: [{ threads: 64, each: 0 }] }, "each must be positive"],
    [{ variants: [] }, "there are no variants"],
    [{ variants: undefined }, "variants must be an array or an object of arrays"],
    [{ variants: { threads: 64 } }, "variants.threads must be an array"],
    [
      { variants: { a: Array(999).fill(1), b: Array(999).fill(1) } },
      "more than 100000 combinations",
    ],
    [{ verify: undefined }, "the option verify is missing"],
    [{ run: 1 }, "run must be a function"],
    [{ outputs: x }, "outputs must be an array of device buffers"],
    [{ timeLimit: Number.NaN }, "timeLimit must be 0 or more"],
    [{ seconds: 1 }, 'there is no option "seconds"'],
  ])("refuses case %#", async (change, message) => {
    const error = await autotune(device, { ...good, ...change }).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(HeddleError);
    expect(error.message).toContain(message);
  });
});
