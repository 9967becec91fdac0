import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, it, vi } from "vitest";
import { check, formatFinding, kernel, load, open, read, readWrite, u32 } from "../../src/index.js";
import { runCommand } from "../support/command.js";
import { kindsOf } from "./support.js";

const RACY = `#version 450
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint data[]; };
shared uint tile[4];
void main() {
  uint l = gl_LocalInvocationIndex;
  tile[l] = 0u;
  barrier();
  tile[l] = data[l];
  data[l] = tile[3u - l];
}
`;
const SOUND = RACY.replace("data[l];", "data[l]; barrier();");
const SAME_VALUE = RACY.replace(/tile\[l\] = data.*\n.*/, "data[0] = 1u;");

const shift = kernel(
  { workgroupSize: 4, args: { x: read(u32), y: readWrite(u32) } },
  (t, { x, y }) => {
    y[t.localIndex] = x[3 - t.localIndex] + t.subgroupSize;
  },
);

describe("check()", () => {
  it("gives plain JSON that reads as a compiler's error", async () => {
    const result = await check(
      load(RACY, { name: "k.comp" }),
      { data: new Uint32Array(4) },
      { groups: 1 },
    );
    expect(JSON.parse(JSON.stringify(result))).toStrictEqual(result);
    expect(result.findings).toMatchObject([{ variable: "tile", index: 3, count: 4 }]);
    expect(formatFinding(result.findings[0])).toMatchInlineSnapshot(`
      "k.comp:10:13: error: the read of tile[3] races with another invocation's write [race]
        10 |   data[l] = tile[3u - l];
           |             ^^^^
      k.comp:9:3: the other write
        9 |   tile[l] = data[l];
          |   ^^^^
        invocation 0 of workgroup 0 and invocation 3 of workgroup 0; 4 times
        hint: put a barrier between them"
    `);
  });

  it("takes one array given twice as one buffer, and changes neither", async () => {
    const [x, y] = [Uint32Array.of(1, 2, 3, 4), new Uint32Array(4)];
    const launch = { groups: 1, subgroupSize: 8 };
    expect(kindsOf(await check(shift, { x, y }, launch))).toEqual([]);
    expect(kindsOf(await check(shift, { x, y: x }, launch))).toEqual(["race"]);
    expect([...x, ...y]).toEqual([1, 2, 3, 4, 0, 0, 0, 0]);
  });

  it("refuses bad arguments", async () => {
    const x = new Uint32Array(4);
    await expect(check(shift, { x, y: [1] }, { groups: 1 })).rejects.toThrow(
      /"y" takes a typed array/,
    );
    await expect(check(shift, { x }, { groups: 1 })).rejects.toThrow(/"y" is missing/);
    await expect(check(shift, { x, y: x })).rejects.toThrow(/either groups or threads/);
    await expect(check(shift, {}, { subgroupSize: 3 })).rejects.toThrow(/subgroups of 3/);
    await expect(check(shift, {}, { stepLimit: 0 })).rejects.toThrow(/stepLimit/);
  });

  it("shows progress, and stops at a signal", async () => {
    const controller = new AbortController();
    const fractions = [];
    const onProgress = (fraction) => fractions.push(fraction) === 3 && controller.abort();
    const launch = { groups: 2 ** 24, signal: controller.signal, onProgress };
    const checking = check(load(SOUND), { data: new Uint32Array(4) }, launch);
    await expect(checking).rejects.toThrow(/aborted/);
    expect(fractions).toHaveLength(3);
    expect(0 < fractions[0] && fractions[0] < fractions[2] && fractions[2] < 1).toBe(true);
  });
});

describe("a device that checks", () => {
  it("keeps the results of its own subgroup size, and fails only for errors", async () => {
    const device = await open("sim", { check: true });
    const [x, y] = [device.buffer(Uint32Array.of(1, 2, 3, 4)), device.buffer(4, { type: "u32" })];
    await device.run(shift, { x, y }, { groups: 1 });
    expect([...(await y.read())]).toEqual([36, 35, 34, 33]);
    await device.run(shift, { x, y: x }, { groups: 1 });
    const failure = { code: "check", message: expect.stringMatching(/races with/) };
    await expect(x.read()).rejects.toMatchObject(failure);
    await device.finish();
  });

  it("is sim", async () => {
    expect((await open(undefined, { check: true })).name).toBe("sim");
    await expect(open("cpu", { check: true })).rejects.toThrow(/cannot check/);
  });
});

describe("the command", () => {
  const folder = mkdtempSync(join(tmpdir(), "heddle-"));
  afterAll(() => rmSync(folder, { recursive: true }));
  const LAUNCH = ["--groups", "1", "--arg", "data=iota:4"];

  function fileWith(name: string, text: string): string {
    writeFileSync(join(folder, name), text);
    return join(folder, name);
  }

  it("fails for errors, and for notes only if strict", async () => {
    const run = (text, ...more) =>
      runCommand(["check", fileWith("k.comp", text), ...LAUNCH, ...more]);
    expect(await run(SOUND, "--strict")).toEqual({
      status: 0,
      out: "0 errors, 0 notes\n",
      error: "",
    });
    expect(await run(SAME_VALUE)).toMatchObject({
      status: 0,
      out: expect.stringMatching(/1 note\n$/),
    });
    expect((await run(SAME_VALUE, "--strict")).status).toBe(1);
    const { status, out } = await run(RACY, "--json");
    expect([status, JSON.parse(out)]).toMatchObject([
      1,
      { findings: [{ kind: "race", line: 10 }] },
    ]);
  });

  it("says that it ran nothing, and wants a whole launch or none", async () => {
    const file = fileWith("k.comp", RACY);
    expect((await runCommand(["check", file])).out).toMatch(/^0 errors, 0 notes; ran nothing/);
    expect(JSON.parse((await runCommand(["check", file, "--json"])).out).launched).toBe(false);
    expect((await runCommand(["check", file, "--groups", "1"])).status).toBe(2);
  });

  it("shows the progress of a long check, apart from its JSON", async () => {
    const start = Date.now();
    let ticks = 0;
    const clock = vi.spyOn(Date, "now").mockImplementation(() => start + 3000 * ticks++);
    const file = fileWith("k.comp", SOUND.replace("data[l] = tile", "l = tile"));
    const { out, error } = await runCommand(["check", file, "--json", ...LAUNCH.with(1, "9000")]);
    clock.mockRestore();
    expect([JSON.parse(out).findings, error]).toEqual([
      [],
      expect.stringMatching(/^checking: \d+%\n/),
    ]);
  });

  it("gives a TypeScript kernel's places in its file", async () => {
    const text = `import { deviceFunction, kernel, readWrite, u32 } from "heddle";
const put = deviceFunction((t, data: number[]): void => {
  data[t.localIndex] = 1;
});
export default kernel({ workgroupSize: 4, args: { data: readWrite(u32) }, uses: { put } }, (t, { data }, { put }) => {
  put(data);
  if (data[3 - t.localIndex] > 5) put(data);
});`;
    const file = fileWith("k.ts", text);
    const [finding] = JSON.parse(
      (await runCommand(["check", file, ...LAUNCH, "--json"])).out,
    ).findings;
    const other = { file, line: 3, column: 3, calledFrom: [{ file, line: 6 }] };
    expect(finding).toMatchObject({ file, line: 7, column: 7, other });
  });

  it("checks every launch of a script", async () => {
    const script = (shader) => `#!amber
SHADER compute s GLSL
${shader}END
BUFFER b DATA_TYPE uint32 DATA 1 2 3 4 END
PIPELINE compute p
ATTACH s
BIND BUFFER b AS storage DESCRIPTOR_SET 0 BINDING 0
END
RUN p 1 1 1
RUN p 1 1 1
EXPECT b IDX 0 EQ 1 2 3 4
`;
    const files = [fileWith("racy.amber", script(RACY)), fileWith("sound.amber", script(SOUND))];
    expect((await runCommand(["test", ...files, "--device", "sim"])).status).toBe(0);
    const { status, out } = await runCommand(["test", ...files, "--check"]);
    expect([status, out.match(/^(PASS|FAIL)|racy.amber:12:\d+: error|\d passed.*/gm)]).toEqual([
      1,
      ["FAIL", "racy.amber:12:13: error", "PASS", "1 passed, 1 failed, 0 skipped"],
    ]);
  });
});
