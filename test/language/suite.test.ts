import { expect, test } from "vitest";
import { verify } from "../../src/ir/verify.js";
import { describeDevices } from "../support/devices.js";
import { CASES, runCase } from "./suite/run.js";

test.each(CASES)("the IR is valid: $name", ({ build }) => {
  verify(build().module);
});

describeDevices((getDevice) => {
  test.for(CASES)("$name", async (item, { skip }) => {
    const device = getDevice();
    const missing = item.build().reflection.features.filter((feature) => {
      return !device.info.features.includes(feature);
    });
    skip(missing.length > 0, `the device lacks ${missing}`);
    const refusal = item.refusals?.[device.name];
    if (refusal) await expect(runCase(device, item)).rejects.toThrow(refusal);
    else expect(await runCase(device, item)).toEqual(item.expected);
  });
});
