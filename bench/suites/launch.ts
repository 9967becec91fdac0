/** What the runtime adds: saxpy against a device copy, and a launch against the bare driver call. */
import { saxpy } from "../../examples/kernels/saxpy.js";
import { CudaDriver } from "../../src/devices/cuda/index.js";
import type { CudaMemory } from "../../src/devices/cuda/memory.js";
import { Device } from "../../src/devices/device.js";
import type { Driver } from "../../src/devices/driver.js";
import { openNative } from "../../src/devices/native.node.js";
import { f32, kernel, listDevices, read, readWrite, vec4 } from "../../src/index.js";
import type { Row } from "../support/suite.js";
import { race, warmUp } from "../support/timing.js";

const LENGTH = 2 ** 28;
const LAUNCHES = 500;

/** Four floats to an invocation, which keeps enough bytes in flight to fill the memory bus. */
const wideSaxpy = kernel(
  { workgroupSize: 256, args: { a: f32, x: read(vec4(f32)), y: readWrite(vec4(f32)) } },
  (t, { a, x, y }) => {
    const i = t.globalId.x;
    if (i < y.length) y[i] = x[i].mul(a).add(y[i]);
  },
);

/** Vulkan's own copy command reaches a third of the bandwidth that this does. */
const copyKernel = kernel(
  {
    workgroupSize: 256,
    unchecked: true,
    args: { from: read(vec4(f32)), to: readWrite(vec4(f32)) },
  },
  (t, { from, to }) => {
    to[t.globalId.x] = from[t.globalId.x];
  },
);

async function* bandwidth(driver: Driver, device: Device): AsyncGenerator<Row> {
  const input = new Float32Array(LENGTH).map((_, index) => index % 1000);
  const [x, y] = [device.buffer(input), device.buffer(LENGTH, { type: "f32" })];
  const spare = device.buffer(LENGTH, { type: "f32" });
  const args = { a: 2, x, y };
  const copy = (): unknown => {
    if (driver instanceof CudaDriver) {
      return driver.copy(x.memory as CudaMemory, 0, spare.memory as CudaMemory);
    }
    return device.run(copyKernel, { from: x, to: spare }, { threads: LENGTH / 4 });
  };
  const work = [
    copy,
    (): Promise<void> => device.run(saxpy, args, { threads: LENGTH }),
    (): Promise<void> => device.run(wideSaxpy, args, { threads: LENGTH / 4 }),
  ];
  for (const step of work) await step();
  if ((await y.read()).some((value, index) => value !== 4 * input[index]!)) {
    throw new Error(`saxpy is wrong on ${device.name}`);
  }
  await warmUp(device, work[1]!);
  const [copyMs, ...ours] = await race(work.map((step) => () => device.time(step)));
  for (const [index, oursMs] of ours.entries()) {
    yield {
      name: `saxpy on ${device.name}, ${["f32", "vec4"][index]}, 2^28 floats`,
      peer: "a device copy of as many bytes",
      oursMs,
      // A copy moves two words for each of saxpy's three.
      peerMs: copyMs! * 1.5,
      target: 0.9,
      note: `${Math.round((3 * x.byteLength) / oursMs / 1e6)} GB/s`,
    };
  }
}

/** Records the arguments of the driver call, so that the peer repeats exactly that call. */
async function bareLaunch(launch: () => Promise<void>): Promise<() => void> {
  const cuda = (await import("../../src/devices/cuda/api.js")).loadCuda();
  const real = cuda.cuLaunchKernel;
  let recorded: Parameters<typeof real> | undefined;
  const spy: typeof real = (...args) => {
    recorded = args;
    return real(...args);
  };
  Object.assign(cuda, { cuLaunchKernel: spy });
  await launch();
  Object.assign(cuda, { cuLaunchKernel: real });
  return (): void => {
    if (real(...recorded!) !== 0) throw new Error("the bare launch failed");
  };
}

async function launchCost(device: Device): Promise<Row> {
  const args = {
    a: 1,
    x: device.buffer(new Float32Array([1])),
    y: device.buffer(new Float32Array(1)),
  };
  const launch = (): Promise<void> => device.run(saxpy, args, { threads: 1 });
  const bare = await bareLaunch(launch);
  let launched = 1;
  const timed = (batch: () => unknown) => async (): Promise<number> => {
    await device.finish();
    const start = performance.now();
    await batch();
    launched += LAUNCHES;
    return (performance.now() - start) / LAUNCHES;
  };
  const bareBatch = timed(() => {
    for (let count = 0; count < LAUNCHES; count++) bare();
  });
  const ourBatch = timed(async () => {
    for (let count = 0; count < LAUNCHES; count++) await launch();
  });
  const [peerMs, oursMs] = (await race([bareBatch, ourBatch], 101)) as [number, number];
  if ((await args.y.read())[0] !== launched) throw new Error("a launch was lost");
  return { name: "a cached launch on cuda", peer: "cuLaunchKernel", oursMs, peerMs, target: 0.5 };
}

export async function* suite(): AsyncGenerator<Row | string> {
  const statuses = await listDevices();
  for (const name of ["cuda", "vulkan"] as const) {
    if (!statuses.some((status) => status.name === name && status.available && status.gpu)) {
      yield `skipped on ${name}: it has no GPU`;
      continue;
    }
    const driver = await openNative(name);
    const device = new Device(driver);
    yield driver.info.description;
    yield* bandwidth(driver, device);
    if (name === "cuda") yield await launchCost(device);
    device.close();
  }
}
