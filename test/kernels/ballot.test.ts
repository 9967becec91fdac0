import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { compile, type Device, load } from "../../src/index.js";
import { describeDevices } from "../support/devices.js";
import { lacks, sharedPath } from "../support/needs.js";
import { complaints } from "../write/spirv/validator.js";

function loadBallot() {
  return load(readFileSync(sharedPath("kernels", "ballot.glslang.txt")));
}

function fieldsOf(bytes: Uint8Array) {
  const { buffer } = bytes;
  return {
    f4: new Float32Array(buffer, 0, 4),
    i4: new Int32Array(buffer, 16, 4),
    u4: new Uint32Array(buffer, 32, 4),
    d4: new Float64Array(buffer, 64, 4),
  };
}

async function runBallot(device: Device, subgroupSize: number) {
  const buffers = [0, 1, 2, 3].map((index) => {
    const bytes = new Uint8Array(96);
    const values = [1, 2, 3, 4].map((component) => 10 * index + component);
    for (const field of Object.values(fieldsOf(bytes))) field.set(values);
    return device.buffer(bytes);
  });
  await device.run(loadBallot(), { "0.0": buffers }, { groups: 1, subgroupSize });
  return Promise.all(buffers.map(async (buffer) => fieldsOf(await buffer.read())));
}

describe.skipIf(lacks("shared"))("the ballot kernel", () => {
  describeDevices((device, name) => {
    test("gives the stated values at each subgroup size", async () => {
      const { subgroupSizes, features } = device().info;
      if (!features.includes("f64")) {
        await expect(runBallot(device(), device().info.subgroupSize)).rejects.toThrow(/f64/);
        return;
      }
      const sizes = subgroupSizes.filter((size) => size >= 4 && size <= 64);
      expect(sizes.length).toBeGreaterThanOrEqual(name === "sim" ? 5 : 1);
      for (const size of sizes) {
        // The kernel races on u4.z and i4.w.
        for (const { f4, i4, u4, d4 } of await runBallot(device(), size)) {
          const found = {
            f4: [...f4],
            d4: [...d4],
            u4: [u4[0], u4[1], u4[3]],
            i4: [...i4.slice(0, 3)],
          };
          expect(found, `size ${size}`).toEqual({
            f4: [1, 12, 23, 34],
            d4: [1, 12, 23, 34],
            u4: [size, 1, size - 1],
            i4: [0, 0, 0],
          });
        }
      }
    });
  });

  test.skipIf(lacks("spirvTools"))("becomes SPIR-V that the current validator accepts", () => {
    const { code } = compile(loadBallot(), { to: "spirv" });
    expect(complaints(new Uint32Array(code.slice().buffer))).toBe("");
  });
});
