/** The library's `matmul` against cuBLAS, llama.cpp's kernel and jax-js. */
import { type Device, matmul, open } from "../../src/index.js";
import {
  loadMatmul,
  specOf,
  TILE_SETS,
  type TileSet,
} from "../../test/support/reference/matmul.js";
import { timeOnDevice } from "../cub/data.js";
import { Cublas } from "../gemm/cublas.js";
import { Product, type Size } from "../gemm/product.js";
import { onDevices } from "../support/devices.js";
import type { Row } from "../support/suite.js";
import { byWallClock, race, warmUp } from "../support/timing.js";

const cube = (size: number): Size => ({ m: size, n: size, k: size });

const CUDA_SIZES: readonly Size[] = [
  cube(4096),
  cube(1024),
  { m: 4096, n: 512, k: 14336 },
  { m: 4096, n: 1, k: 4096 },
];
const CUDA_TARGETS = { f32: 0.85, f16: 0.5 };

/** A software driver only shows that the benchmark works. */
const sizeOn = ({ info }: Device): Size => cube(info.gpu ? 4096 : 128);

type Buffers = ReturnType<Product["upload"]>;

/** Gives `body` the product's buffers and the work, which has been done once and checked. */
async function withOurs<Result>(
  device: Device,
  product: Product,
  body: (work: () => Promise<unknown>, buffers: Buffers) => Promise<Result>,
): Promise<Result> {
  const buffers = product.upload(device);
  const { a, b, out } = buffers;
  try {
    const work = (): Promise<unknown> => matmul(device, a, b, { ...product.options, out });
    await work();
    product.check(await out.read(), "Heddle");
    return await body(work, buffers);
  } finally {
    for (const buffer of [a, b, out]) buffer.destroy();
  }
}

/** Our own time is in the message, so that it is not lost with a peer that fails. */
async function peerTime(oursMs: number, measure: () => Promise<number>): Promise<number> {
  return measure().catch((cause: Error) => {
    throw new Error(`Heddle took ${oursMs} ms, but the peer failed: ${cause.message}`, { cause });
  });
}

function rowOf(product: Product, peer: string, oursMs: number, peerMs: number): Row {
  const note = `${product.rate(oursMs)} against ${product.rate(peerMs)}`;
  return { name: product.name, peer, oursMs, peerMs, note };
}

let cublas: Cublas | undefined;

function againstCublas(device: Device, product: Product): Promise<Row> {
  return withOurs(device, product, async (work, buffers) => {
    const oursMs = await timeOnDevice(device, work);
    const peerMs = await peerTime(oursMs, async () => {
      cublas ??= new Cublas();
      buffers.out.write(new Float32Array(buffers.out.length).fill(Number.NaN));
      const ms = await timeOnDevice(device, () => cublas!.multiply(buffers, product.size));
      product.check(await buffers.out.read(), "cuBLAS");
      return ms;
    });
    const target = product.size === CUDA_SIZES[0] ? CUDA_TARGETS[product.type] : undefined;
    return { ...rowOf(product, "cuBLAS", oursMs, peerMs), target };
  });
}

/** That kernel takes both inputs along k, and one of them as f32, which it rounds to f16. */
function againstReference(device: Device): Promise<Row> {
  const product = new Product("f16", sizeOn(device), { transposeB: true });
  const { m, n, k } = product.size;
  return withOurs(device, product, async (work, { b }) => {
    const oursMs = await timeOnDevice(device, work, 7);
    const wide = device.buffer(product.a.values);
    const push = [n, m, k, k, k, n, k, 1, 1, 1, 1, n * k, m * k, m * n];
    const times = new Map<TileSet, number>();
    for (const tiles of Object.keys(TILE_SETS) as TileSet[]) {
      const ms = await peerTime(oursMs, async () => {
        const [kernel, spec] = [loadMatmul(tiles), specOf(tiles)];
        const out = device.buffer(m * n, { type: "f32" });
        const args = { "0.0": b, "0.1": wide, "0.2": out, push };
        const launch = { groups: [n / spec[1], m / spec[2]] } as const;
        const taken = await timeOnDevice(device, () => device.run(kernel, args, launch), 7);
        product.check(await out.read(), `the ${tiles} tiles`);
        return taken;
      });
      times.set(tiles, ms);
    }
    const [[best, peerMs]] = [...times].toSorted((first, second) => first[1] - second[1]);
    const row = rowOf(product, `llama.cpp's kernel, ${best} tiles`, oursMs, peerMs);
    return { ...row, target: device.info.gpu ? 4 : undefined };
  });
}

/** jax-js has no timer, so both sides are timed from the call until the host sees the end. */
async function againstJax(device: Device, size: Size, target: number | undefined): Promise<Row> {
  const { jaxProduct } = await import("../gemm/jax.js");
  const product = new Product("f32", size);
  const backEnd = device.name === "cpu" ? "wasm" : "webgpu";
  return withOurs(device, product, async (work) => {
    const ours = byWallClock(() => work().then(() => device.finish()));
    const theirs = byWallClock(await jaxProduct(backEnd, product));
    if (device.info.gpu) await warmUp(device, work);
    const [oursMs, peerMs] = await race([ours, theirs], 9);
    return { ...rowOf(product, `jax-js on ${backEnd}`, oursMs, peerMs), target };
  });
}

async function onOneThread(): Promise<Row> {
  const device = await open("cpu", { workers: 1 });
  try {
    const row = await againstJax(device, cube(1024), 0.8);
    return { ...row, name: `${row.name}, one thread each` };
  } finally {
    device.close();
  }
}

function rowsFor(device: Device): (() => Promise<Row>)[] {
  if (device.name === "vulkan") return [() => againstReference(device)];
  if (device.name === "cpu") return [onOneThread, () => againstJax(device, cube(1024), 0.8)];
  if (device.name === "webgpu") {
    return [() => againstJax(device, sizeOn(device), device.info.gpu ? 1 : undefined)];
  }
  return CUDA_SIZES.flatMap((size) => {
    return (["f32", "f16"] as const).map(
      (type) => () => againstCublas(device, new Product(type, size)),
    );
  });
}

export function suite(): AsyncGenerator<Row | string> {
  return onDevices(
    ({ name }) => name !== "sim",
    async function* (device) {
      for (const [index, row] of rowsFor(device).entries()) {
        yield await row().catch((error: Error) => {
          process.exitCode = 1;
          return `row ${index + 1} FAILED: ${error.message}`;
        });
      }
    },
  );
}
