import { once } from "node:events";
import { request } from "node:http";
import { afterAll, beforeAll, describe, expect, inject, test } from "vitest";
import { commandIn, exec, optionsIn } from "../package/install.js";
import { startPlayground } from "../package/servers.js";
import { lacks } from "../support/needs.js";

describe.skipIf(lacks("npm"))("heddle playground", () => {
  const app = inject("app");
  let server: Awaited<ReturnType<typeof startPlayground>>;
  beforeAll(async () => {
    server = await startPlayground(app);
  });
  afterAll(() => server.stop());

  /** Unlike `fetch`, this sends the path as it is written. */
  async function ask(path: string, method = "GET") {
    const [response] = await once(
      request(server.url, { path, method, agent: false }).end(),
      "response",
    );
    return response.resume();
  }

  test("it serves an isolated page on loopback", async () => {
    expect(new URL(server.url).hostname).toBe("127.0.0.1");
    expect((await ask("/worker.js?x")).headers).toMatchObject({
      "content-type": "text/javascript; charset=utf-8",
      "cross-origin-opener-policy": "same-origin",
      "cross-origin-embedder-policy": "require-corp",
    });
  });

  test("it serves nothing outside its folder", async () => {
    for (const path of [
      "/../index.js",
      "/%2e%2e/index.js",
      "/..\\index.js",
      "//",
      "/%",
      "/missing",
    ]) {
      expect((await ask(path)).statusCode, path).toBe(404);
    }
    expect((await ask("/", "PUT")).statusCode).toBe(405);
  });

  test("a port that is taken is a usage error", async () => {
    const args = ["playground", "--port", new URL(server.url).port];
    await expect(exec(commandIn(app), args, optionsIn(app))).rejects.toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/is in use\n +hint: choose another with --port/),
    });
  });
});
