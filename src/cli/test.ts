import type { Command } from "commander";
import { type Finding, open } from "../index.js";
import { type Outcome, testScript } from "./amber/index.js";
import { ExitStatus } from "./exit-status.js";
import { describeFindings, failsCheck } from "./findings.js";
import { addDeviceOptions, type DeviceOptions } from "./launch.js";
import { examples, printable, UsageError, wholeNumber } from "./usage.js";

interface Options extends DeviceOptions {
  readonly subgroupSize?: string;
  readonly timeout: string;
  readonly check?: boolean;
  readonly strict?: boolean;
}

const NOTES = `
A script is AmberScript if it starts with #!amber, and otherwise VkScript. Its shaders may be
GLSL, SPIRV-ASM, SPIRV-HEX, OPENCL-C or WGSL. The exit status is 1 if an expectation fails,
and 2 if a script or a shader is invalid.`;

const LABELS = { passed: "PASS", failed: "FAIL", skipped: "SKIP", invalid: "ERROR" } as const;

export function addTest(parent: Command): void {
  const command = parent
    .command("test")
    .description("run compute scripts in Amber's formats")
    .argument("<files...>", "AmberScript or VkScript files");
  addDeviceOptions(command)
    .option("--subgroup-size <n>", "the subgroup size (default: the device's own)")
    .option("--timeout <seconds>", "on cpu and sim, fail a script that runs longer", "120")
    .option("--check", "run on sim, and fail a script if one of its launches has an error")
    .option("--strict", "with --check, fail for notes too")
    .addHelpText("after", NOTES)
    .addHelpText("after", examples("heddle test tests/*.amber --device sim"))
    .action(testFiles);
}

async function testFiles(files: readonly string[], options: Options): Promise<void> {
  const seconds = wholeNumber("--timeout", options.timeout)!;
  if (options.strict && !options.check) throw new UsageError("--strict needs --check");
  const findings = new Map<string, Finding>();
  // A script may repeat a launch, and its findings with it.
  const gather = (found: Finding[]): void => {
    for (const one of found) findings.set(JSON.stringify([one.message, one.line, one.other]), one);
  };
  const device = await open(options.device, {
    adapter: options.adapter,
    subgroupSize: wholeNumber("--subgroup-size", options.subgroupSize),
    check: options.check && gather,
  });
  const counts = { passed: 0, failed: 0, skipped: 0, invalid: 0 };
  try {
    for (const file of files) {
      findings.clear();
      const outcome = await testScript(file, device, seconds);
      const found = [...findings.values()];
      const isRefuted = outcome.verdict === "passed" && failsCheck(found, options);
      const verdict = isRefuted ? "failed" : outcome.verdict;
      counts[verdict]++;
      printOutcome(file, { ...outcome, verdict }, found);
    }
  } finally {
    device.close();
  }
  const { passed, failed, skipped, invalid } = counts;
  console.log(`${passed} passed, ${failed + invalid} failed, ${skipped} skipped`);
  if (failed + invalid > 0) throw new ExitStatus(invalid > 0 ? 2 : 1);
}

function printOutcome(
  file: string,
  { verdict, details }: Outcome,
  findings: readonly Finding[],
): void {
  const reason = verdict === "skipped" ? `: ${details[0]}` : "";
  console.log(printable(`${LABELS[verdict]} ${file}${reason}`));
  const lines = verdict === "failed" ? [...details] : [];
  lines.push(...describeFindings(findings).flatMap((text) => text.split("\n")));
  if (lines.length > 0) console.log(printable(lines.map((line) => `  ${line}`).join("\n")));
  if (verdict === "invalid") console.error(printable(details.join("\n")));
}
