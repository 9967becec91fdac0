/** The installed package under other people's tools, and the examples that need WebGPU. */
import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { beforeAll, describe, expect, inject, onTestFinished, test } from "vitest";
import { projectRoot } from "../../scripts/tools.js";
import { ISOLATION } from "../support/browser.js";
import { isLong, lacks } from "../support/needs.js";
import { exec, lend, optionsIn } from "./install.js";
import { serveFolder } from "./servers.js";

const app = join(inject("scratch"), "consumer");

function tool(name: string, ...args: string[]) {
  return exec(join(projectRoot, "node_modules", ".bin", name), args, optionsIn(app));
}

beforeAll(() => {
  mkdirSync(app);
  const installed = ["package.json", "examples", "node_modules"].map((name) =>
    join(inject("app"), name),
  );
  execFileSync("cp", ["-R", ...installed, app]);
  lend(app, "webgpu", "@webgpu/types", "@types/node");
});

test.skipIf(lacks("npm"))(
  "its types serve an ES module, and hold no error themselves",
  async () => {
    writeFileSync(
      join(app, "typed.ts"),
      `import { argsort, open } from "heddle";
    import { saxpy } from "./examples/kernels/saxpy.js";
    const device = await open();
    const x = device.buffer(new Float32Array(1));
    const order: Uint32Array = await argsort(device, new Float32Array(1));
    // @ts-expect-error: y is missing.
    await device.run(saxpy, { a: order[0], x }, { threads: 1 });`,
    );
    const flags = "--noEmit --strict --module nodenext --target es2022".split(" ");
    const { stdout } = await tool("tsc", ...flags, "typed.ts").catch((error) => error);
    expect(stdout).toBe("");
  },
);

describe.skipIf(lacks("npm", "lavapipe"))("in Node", () => {
  test("koffi and webgpu load only when their device is asked for", async () => {
    const program = `import { open } from "heddle";
      for (const name of ["sim", "cpu", "vulkan", "webgpu"]) {
        (await open(name)).close();
        const libraries = process.report.getReport().sharedObjects.join();
        console.log(name, ["koffi", "dawn"].filter((part) => libraries.includes(part)).join());
      }`;
    const { stdout } = await exec(
      process.execPath,
      ["--input-type=module", "-e", program],
      optionsIn(app),
    );
    expect(stdout).toBe("sim \ncpu \nvulkan koffi\nwebgpu koffi,dawn\n");
  });

  /** esbuild only strips the example's types: Node itself loads the package. */
  async function example(folder: string, ...args: string[]) {
    const [source, built] = ["ts", "js"].map((type) => `examples/${folder}/main.${type}`);
    await tool(
      "esbuild",
      source,
      "--bundle",
      "--packages=external",
      "--platform=node",
      "--format=esm",
      `--outfile=${built}`,
    );
    return (await exec(process.execPath, [built, ...args], optionsIn(app))).stdout;
  }

  test("the depth sort runs on the application's own GPUDevice", async () => {
    expect(await example("depth-sort", isLong ? "1000000" : "300", "2")).toMatch(
      /frame 1: \d+ points, back to front/,
    );
  });

  test("the ported GLSL kernel gives SplitMix64's numbers", async () => {
    const wrap = (value: bigint) => BigInt.asUintN(64, value);
    const expected = [1n, 2n, 1000n].map((position) => {
      let z = wrap(1234567n + position * 0x9e3779b97f4a7c15n);
      z = wrap((z ^ (z >> 30n)) * 0xbf58476d1ce4e5b9n);
      z = wrap((z ^ (z >> 27n)) * 0x94d049bb133111ebn);
      return `${z ^ (z >> 31n)}n`;
    });
    expect((await example("port-glsl")).match(/\d+n/g)).toEqual(expected);
  });
});

test.skipIf(lacks("npm", "chromium"))("a minified Vite build runs in Chromium", async () => {
  writeFileSync(join(app, "index.html"), '<script type="module" src="./page.ts"></script>');
  writeFileSync(
    join(app, "page.ts"),
    `import { open, sort } from "heddle";
    import { saxpy } from "./examples/kernels/saxpy.js";
    let workers = 0;
    globalThis.Worker = new Proxy(Worker, { construct: (Base, [url]) => (workers++, new Base(url)) });
    globalThis.exercise = async (name: "cpu" | "webgpu", length: number) => {
      const device = await open(name, name === "cpu" ? { workers: 2 } : {});
      const [x, y] = [device.buffer(Float32Array.of(1, 2, 3)), device.buffer(Float32Array.of(10, 20, 30))];
      await device.run(saxpy, { a: 2, x, y }, { threads: 3 });
      const keys = new Float32Array(length).map((_, at) => Math.sin(at));
      const [expected, got] = [keys.toSorted(), length ? await sort(device, keys) : keys];
      const sorted = expected.every((key, at) => key === got[at]);
      return { y: [...(await y.read())], sorted, workers };
    };`,
  );
  const { stdout, stderr } = await tool("vite", "build", "--mode", "production");
  expect(stdout + stderr).not.toMatch(/externalized for browser/);

  const browser = await chromium.connect(inject("browserEndpoint"));
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  await page.goto(`${await serveFolder(join(app, "dist"), ISOLATION)}/`);
  const right = { y: [12, 24, 36], sorted: true };
  expect(await page.evaluate('exercise("webgpu", 0)')).toEqual({ ...right, workers: 0 });
  expect(await page.evaluate('exercise("cpu", 500_000)')).toEqual({ ...right, workers: 2 });
});
