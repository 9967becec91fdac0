import { expect, test } from "vitest";
import { verify } from "../../src/ir/verify.js";
import { describeDevices, doesOrRefuses } from "../support/devices.js";
import { CASES, runCase } from "./suite/run.js";

test.each(CASES)("the IR is valid: $name", ({ build }) => {
  verify(build().module);
});

describeDevices((getDevice) => {
  test.for(CASES)("$name", async (item) => {
    const device = getDevice();
    const refusal = item.refusals?.[device.name];
    if (refusal) return expect(runCase(device, item)).rejects.toThrow(refusal);
    const { features } = item.build().reflection;
    const isAble = features.every((feature) => device.info.features.includes(feature));
    await doesOrRefuses(isAble, async () => {
      expect(await runCase(device, item)).toEqual(item.expected);
    });
  });
});
