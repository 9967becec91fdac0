/** The library and the examples stay clean. */
import { describe, expect, it } from "vitest";
import { check, type Finding, open } from "../../src/index.js";
import { forceProfile, type Profile } from "../../src/library/common/profile.js";
import { isLong } from "../support/needs.js";
import { EXAMPLES } from "./example-launches.js";
import { CALLS, MORE_CALLS } from "./library-calls.js";
import { expectNone } from "./support.js";

const ALL = { ...CALLS, ...MORE_CALLS };

async function findingsOf(names: string[], length: number, profile: Partial<Profile>) {
  const findings: Finding[] = [];
  const { subgroupSize } = profile;
  const device = await open("sim", { subgroupSize, check: (found) => findings.push(...found) });
  forceProfile(device, profile);
  for (const name of isLong ? Object.keys(ALL) : names) await ALL[name](device, length);
  await device.finish();
  return findings;
}

describe("the library", () => {
  it.each([1, 4, 8, 16, 32, 64, 128])("has no finding in subgroups of %i", async (subgroupSize) => {
    const family = isLong ? "gpu" : "software";
    // These are slow, and differ from the others in their indexing alone.
    const isLeftOut = (name) => ![8, 32].includes(subgroupSize) && name.endsWith("in segments");
    const names = Object.keys(CALLS).filter((name) => !isLeftOut(name));
    expectNone(await findingsOf(names, isLong ? 6001 : 1101, { subgroupSize, family }));
  });

  it("has none on the cpu device's paths", async () => {
    const names = ["reduce", "scan", "compact", "radix"];
    expectNone(await findingsOf(names, 17_001, { subgroupSize: 1, family: "cpu" }));
  });

  it("has none in one sweep with bounded waits, even when a workgroup is starved", async () => {
    expectNone(await findingsOf(["radix"], 7201, { subgroupSize: 32, family: "nvidia" }));
  });

  it("has only the waits that it knows of where workgroups are sure to make progress", async () => {
    const profile = {
      subgroupSize: 32,
      family: isLong ? "nvidia" : "software",
      forwardProgress: true,
    };
    const findings = await findingsOf(
      ["scan", "compact", "radix"],
      isLong ? 20_001 : 1101,
      profile,
    );
    expectNone(findings.filter(({ message }) => !message.includes("waits without limit")));
    expect(new Set(findings.map(({ file }) => file))).toEqual(
      new Set(["combineEarlier", "lookBack"]),
    );
  });
});

it.each(EXAMPLES.map((example) => [example.kernel.name, example]))(
  "the example %s has no finding, with a launch or without",
  async (_, { kernel, args, launch }) => {
    expectNone((await check(kernel, args, launch)).findings);
    expectNone((await check(kernel)).findings);
  },
);
