/** Drives the installed playground as a visitor would. */
import { type Browser, chromium, type Page } from "playwright-core";
import { afterAll, beforeAll, expect, inject } from "vitest";
import { startPlayground } from "../package/servers.js";

const PATIENCE = { timeout: 60_000, interval: 100 };

export class Visitor {
  constructor(
    readonly page: Page,
    readonly url: string,
  ) {}

  /** Waits for an element's text, as it is drawn. */
  sees(selector: string, text: RegExp | string) {
    return expect.poll(() => this.page.innerText(selector), PATIENCE).toMatch(text);
  }

  async type(source: string) {
    await this.page.click("#editor .cm-content");
    await this.page.keyboard.press("ControlOrMeta+a");
    await this.page.keyboard.insertText(source);
  }

  async set(values: Record<string, string>) {
    for (const [name, value] of Object.entries(values)) {
      await this.page.getByLabel(name, { exact: true }).fill(value);
    }
  }

  press(name: string) {
    return this.page.locator("button:visible").getByText(name, { exact: true }).click();
  }

  /** Waits for the underlines in the editor, each as `line: text`. */
  seesMarks(marks: string[]) {
    const find = () => {
      return this.page.$$eval("#editor .cm-line", (lines) => {
        return lines.flatMap((line, index) => {
          const text = [...line.querySelectorAll(".cm-lintRange")].map((mark) => mark.textContent);
          return text.length > 0 ? [`${index + 1}: ${text.join("")}`] : [];
        });
      });
    };
    return expect.poll(find, PATIENCE).toEqual(marks);
  }

  cells() {
    return this.page.locator("#results td").allTextContents();
  }

  async drop(name: string, bytes: Uint8Array) {
    await this.page.$eval(
      "#editor .cm-content",
      (target, [name, bytes]) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([Uint8Array.from(bytes)], name));
        target.dispatchEvent(
          new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }),
        );
      },
      [name, [...bytes]] as const,
    );
  }
}

/** One visitor, who stays for all the tests of a suite. */
export function useVisitor(): () => Visitor {
  let [browser, visitor, stop] = [] as unknown as [Browser, Visitor, () => void];
  const uncaught: Error[] = [];
  beforeAll(async () => {
    const server = await startPlayground(inject("app"));
    stop = server.stop;
    browser = await chromium.connect(inject("browserEndpoint"));
    const page = await browser.newPage({ viewport: { width: 1200, height: 800 } });
    // With no GPU, a blinking cursor keeps a core busy.
    await page.addInitScript(() => {
      document.adoptedStyleSheets = [new CSSStyleSheet()];
      document.adoptedStyleSheets[0].replaceSync("* { animation: none !important }");
    });
    page.on("pageerror", (error) => uncaught.push(error));
    visitor = new Visitor(page, server.url);
    await page.goto(server.url);
  });
  afterAll(async () => {
    await browser?.close();
    stop?.();
    expect(uncaught).toEqual([]);
  });
  return () => visitor;
}

export function kernelModule(...body: string[]): string {
  return [
    'import { kernel, readWrite, u32, workgroup } from "heddle";',
    "const options = { workgroupSize: 4, args: { y: readWrite(u32) }, uses: { workgroup } };",
    "export const mine = kernel(options, (t, { y }, { workgroup }): void => {",
    ...body,
    "});",
  ].join("\n");
}
