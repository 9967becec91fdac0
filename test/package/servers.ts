import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { extname, join } from "node:path";
import { onTestFinished } from "vitest";
import { commandIn, optionsIn } from "./install.js";

export async function startPlayground(app: string): Promise<{ url: string; stop(): void }> {
  const server = spawn(commandIn(app), ["playground", "--port", "0"], optionsIn(app));
  const [announcement] = await Promise.race([
    once(server.stdout, "data"),
    once(server.stderr, "data"),
  ]);
  const [url] = /http:\S+/.exec(announcement) ?? [];
  if (!url) throw new Error(`${announcement}`);
  return { url, stop: () => server.kill() };
}

const TYPES: Record<string, string> = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
};

/** A plain static host, until the test ends. Gives its address, with no slash at the end. */
export async function serveFolder(folder: string, headers = {}): Promise<string> {
  const server = createServer(async ({ url }, response) => {
    const path = url!.replace(/\/$/, "/index.html");
    const body = await readFile(join(folder, path)).catch(() => undefined);
    const type = TYPES[extname(path)] ?? "text/plain";
    response.writeHead(body ? 200 : 404, { ...headers, "content-type": type }).end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}
