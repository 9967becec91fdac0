/** Runs every code sample in the README and the manual, and follows every link between them. */
import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { inspect } from "node:util";
import { transformSync } from "esbuild";
import { describe, expect, onTestFinished, test } from "vitest";
import { projectRoot } from "../../scripts/tools.js";
import * as heddle from "../../src/index.js";
import { runCommand } from "../support/command.js";
import { lacks } from "../support/needs.js";

const manual = readdirSync(join(projectRoot, "docs")).filter((name) => name.endsWith(".md"));
const PAGES = ["README.md", ...manual.map((name) => `docs/${name}`)];

const textOf = (page: string) => readFileSync(join(projectRoot, page), "utf8");

function blocksOf(page: string, language: string): string[] {
  const fenced = new RegExp(`^\`\`\`${language}\\n(.*?)^\`\`\`$`, "gms");
  return [...textOf(page).matchAll(fenced)].map(([, code]) => code);
}

/** A statement that ends in a comment such as `// Int32Array [1, 2]` or `// 10` promises that value. */
const PROMISE = /^(?:console\.log)?([(a-z].*); \/\/ (\w+Array \[.*\]|\[.*\]|-?\d+n?)$/gm;
const IMPORT = /^import (\{[^}]*\}) from ("[^"]+");$/gm;

/** A page's blocks are one program, in which each block sees the names of those before it. */
function programOf(blocks: string[]): string {
  const scopes = blocks.map((code) => {
    const imported = code.replace(IMPORT, "const $1 = await imported($2);");
    const checked = imported.replace(PROMISE, (_, value, shown) => {
      return `promised(${value}, ${JSON.stringify(shown)});`;
    });
    // Building a kernel's reflection compiles its text.
    const kernels = [...code.matchAll(/^const (\w+) = kernel\(/gm)];
    return `{${checked}${kernels.map(([, name]) => `${name}.reflection;`).join("")}`;
  });
  return transformSync(scopes.join("\n") + "}".repeat(blocks.length), { loader: "ts" }).code;
}

function promised(value: unknown, shown: string): void {
  const text = inspect(value, { breakLength: Number.POSITIVE_INFINITY, compact: true });
  expect(text.replace(/\(\d+\)/, "").replace(/(?<=\[) | (?=\])/g, "")).toBe(shown);
}

function imported(path: string): unknown {
  if (path !== "heddle") return import(path.startsWith(".") ? join(projectRoot, path) : path);
  const open: typeof heddle.open = async (...options) => {
    const device = await heddle.open(...options);
    onTestFinished(() => device.close());
    return device;
  };
  return { ...heddle, open };
}

async function browserGlobals(): Promise<object> {
  const { dawnGpu, GPUBufferUsage } = await import("../support/dawn.js");
  return { navigator: { gpu: dawnGpu("adapter=llvmpipe") }, GPUBufferUsage };
}

/** Samples name files as they lie in a clone, and may write their own. */
function enterScratchClone(): void {
  const [before, folder] = [process.cwd(), mkdtempSync(join(tmpdir(), "heddle-docs-"))];
  cpSync(join(projectRoot, "examples"), join(folder, "examples"), { recursive: true });
  process.chdir(folder);
  onTestFinished(() => {
    process.chdir(before);
    rmSync(folder, { recursive: true });
  });
}

function anchorsOf(text: string): string[] {
  return [...text.matchAll(/^#+ (.*)$/gm)].map(([, title]) => {
    return title
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-");
  });
}

describe.each(PAGES)("%s", (page) => {
  const blocks = blocksOf(page, "ts");
  const needsWebGpu = blocks.some((code) => code.includes("navigator.gpu"));
  if (blocks.length > 0) {
    test.skipIf(needsWebGpu && lacks("lavapipe"))("its program runs", async () => {
      enterScratchClone();
      const names = { imported, promised, ...(needsWebGpu && (await browserGlobals())) };
      const body = `return (async () => {${programOf(blocks)}})()`;
      await expect(
        new Function(...Object.keys(names), body)(...Object.values(names)),
      ).resolves.toBeUndefined();
    });
  }

  // The playground's server would never end, and has tests of its own.
  const lines = blocksOf(page, "sh").flatMap((code) => code.replaceAll("\\\n", "").split("\n"));
  test.each(lines.filter((line) => /^heddle (?!playground)/.test(line)))("%s", async (line) => {
    enterScratchClone();
    const [command, comment = ""] = line.split("#");
    const { status, error } = await runCommand(command.trim().split(/\s+/).slice(1));
    expect(status, error).toBe(comment.includes("exits with 1") ? 1 : 0);
  });

  test("its links lead somewhere", () => {
    const links = [...textOf(page).matchAll(/\]\((?!https:)([^)#\s]*)#?([^)\s]*)\)/g)];
    const broken = links.filter(([, path, anchor]) => {
      const target = path ? join(dirname(page), path) : page;
      if (!existsSync(join(projectRoot, target))) return true;
      return anchor !== "" && !anchorsOf(textOf(target)).includes(anchor);
    });
    expect(broken.map(([link]) => link)).toEqual([]);
  });
});

test("the README's kernel is examples/saxpy.ts", () => {
  expect(blocksOf("README.md", "ts")[0]).toBe(textOf("examples/saxpy.ts"));
});
