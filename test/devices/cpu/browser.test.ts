/** The device, bundled and minified, in Chromium. */
import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { build } from "esbuild";
import { type Browser, chromium } from "playwright-core";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { browserFiles } from "../../../scripts/build/playground.js";
import { projectRoot } from "../../../scripts/tools.js";
import { CHROMIUM, ISOLATION } from "../../support/browser.js";
import { lacks } from "../../support/needs.js";
import { sumOfIds } from "../launch.js";

const PAGE_SCRIPT = `
  import { openCpu } from "./src/devices/cpu/index.ts";
  import { ENDLESS, SUM_IDS, ir, run, start } from "./test/devices/launch.ts";

  globalThis.exercise = async () => {
    const driver = await openCpu({ workers: 2 });
    const data = driver.allocate(4);
    if (crossOriginIsolated) start(driver, ir(ENDLESS), [[data]], { groups: 4 });
    else start(driver, ir(SUM_IDS), [[data]], { groups: [2 ** 30, 1000, 1] });
    setTimeout(() => driver.abort(), 200);
    const failure = await driver.finish().catch((error) => error.reason + (error.cause ?? ""));
    const sums = [];
    for (const groups of [1, 20000]) {
      const [sum] = await run(driver, ir(SUM_IDS), [new Uint32Array(1)], { groups });
      sums.push(new Uint32Array(sum)[0]);
    }
    driver.close();
    return { description: driver.info.description, failure, sums };
  };`;

describe.skipIf(lacks("chromium"))("in Chromium", () => {
  let server: Server;
  let browser: Browser;

  beforeAll(async () => {
    const { outputFiles } = await build({
      stdin: { contents: PAGE_SCRIPT, resolveDir: projectRoot },
      bundle: true,
      minify: true,
      keepNames: true,
      write: false,
      plugins: [browserFiles],
    });
    server = createServer(({ url }, response) => {
      const script = url === "/page.js";
      const type = `text/${script ? "javascript" : "html"}; charset=utf-8`;
      response.writeHead(200, { "content-type": type, ...(url === "/plain" ? {} : ISOLATION) });
      response.end(script ? outputFiles[0]!.text : '<script src="/page.js"></script>');
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    browser = await chromium.launch(CHROMIUM);
  });

  afterAll(async () => {
    await browser?.close();
    server?.close();
  });

  it.for([
    ["isolated", "2 threads"],
    ["plain", "1 thread"],
  ])("runs and aborts kernels on a page that is %s", async ([path, threads]) => {
    const page = await browser.newPage();
    await page.goto(`http://127.0.0.1:${(server.address() as AddressInfo).port}/${path}`);
    expect(await page.evaluate("exercise()")).toEqual({
      description: `WebAssembly SIMD on ${threads}`,
      failure: "the work on the cpu device was aborted",
      sums: [sumOfIds(1), sumOfIds(20_000)],
    });
  });
});
