import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { type Device, type Kernel, load, open } from "../../../src/index.js";
import { describeDevices } from "../../support/devices.js";
import { isLong, lacks, sharedPath } from "../../support/needs.js";
import { MERGE_TYPES, prepareMerges, stableOrder } from "../../support/reference/mergepath.js";

function read(name: string, options = {}) {
  return load(readFileSync(sharedPath("kernels", name), "utf8"), { name, ...options });
}

async function sortsStably(device: Device, kernel: Kernel, n: number) {
  const keys = Float32Array.from(
    { length: n },
    (_, i) => (Math.imul(i * i + 7, 2654435761) >>> 8) % (n >> 1),
  );
  const merges = prepareMerges(device, kernel, keys);
  await merges.run();
  const [found, wanted] = [await merges.indices.read(), stableOrder(keys)];
  merges.destroy();
  return wanted.every((index, at) => found[at] === index);
}

describe.skipIf(lacks("shared"))("TVM's merge pass", () => {
  describeDevices((getDevice, name) => {
    it(
      "finishes a stable argsort",
      async () => {
        const device = getDevice();
        const kernel = read("mergepath.renamed.tir", { types: MERGE_TYPES });
        const isSlow = name === "sim" || /llvmpipe/.test(device.info.description);
        const isFull = !isSlow || isLong;
        for (const n of [129, 1025, 5000, ...(isFull ? [1_000_003] : [])]) {
          expect(await sortsStably(device, kernel, n), `${n} keys`).toBe(true);
        }
      },
      isLong ? 0 : undefined,
    );
  });

  it("takes the types that the text implies, and needs no f64", () => {
    const { name, reflection } = read("mergepath.renamed.tir", { types: MERGE_TYPES });
    expect(name).toBe("fused_argsort_kernel2");
    expect(reflection.features).toEqual(["int64"]);
    expect(reflection.workgroupSize).toEqual([256, 1, 1]);
    expect(reflection.push?.members).toMatchObject([
      { name: "i_0", layout: { type: "i64" } },
      { name: "any_dim", layout: { type: "i32" } },
    ]);
  });

  it("asks for one type for the keys and one for the indices", () => {
    expect(() => read("mergepath.renamed.tir")).toThrow(
      "add --type argsort_gpu.v0=TYPE --type argsort_gpu.v3=TYPE",
    );
  });

  it("refuses the text whose names collide", () => {
    expect(() => read("mergepath.tir")).toThrow(
      '"first" is declared 7 times (lines 4, 8, 12, 16, 20, 24, 28); "last" is declared 7 times',
    );
  });

  it("gives that text one variable per name on request, which is right up to 1,024 keys", async () => {
    const kernel = read("mergepath.tir", { types: MERGE_TYPES, mergeNames: true });
    const device = await open("sim");
    expect(await sortsStably(device, kernel, 1024)).toBe(true);
    expect(await sortsStably(device, kernel, 2048)).toBe(false);
    device.close();
  });
});
