import type { Command } from "commander";
import { type CheckResult, check, type Kernel } from "../index.js";
import { ExitStatus } from "./exit-status.js";
import { describeFindings, failsCheck } from "./findings.js";
import {
  ARGUMENT_NOTES,
  addLaunchOptions,
  type LaunchOptions,
  parseArguments,
  parseLaunch,
} from "./launch.js";
import { findingInFile } from "./module-places.js";
import { addSourceCommand, readSource, type SourceOptions } from "./source.js";
import { examples, wholeNumber } from "./usage.js";

interface Options extends SourceOptions, LaunchOptions {
  readonly json?: boolean;
  readonly strict?: boolean;
  readonly stepLimit?: string;
}

const NOTES = `
It tries every subgroup size from 4 to 128, unless the kernel or --subgroup-size fixes one.
With no launch it runs nothing, and reports what the code itself shows. The exit status is 1
if there is an error.`;

const QUIET_MS = 2000;
/** Between two reports of progress: on a terminal, and in a log. */
const PROGRESS_MS = { terminal: 200, log: 5000 };

export function addCheck(parent: Command): void {
  addLaunchOptions(addSourceCommand(parent, "check", "find races, bad accesses and hangs"))
    .option("--json", "print JSON")
    .option("--strict", "fail for notes too")
    .option("--step-limit <n>", "the instructions after which a workgroup counts as hung")
    .addHelpText("after", NOTES)
    .addHelpText("after", ARGUMENT_NOTES)
    .addHelpText(
      "after",
      examples(
        "heddle check scale.spv --threads 8 --arg data=iota:8 --arg factor=2",
        "heddle check reduce.comp --json",
      ),
    )
    .action(checkFile);
}

async function checkFile(file: string, options: Options): Promise<void> {
  const { kernel } = await readSource(file, options);
  const result = await checkLaunch(kernel, options);
  const findings = result.findings.map(findingInFile);
  if (options.json) console.log(JSON.stringify({ ...result, findings }, null, 2));
  else console.log([...describeFindings(findings), summary(result)].join("\n\n"));
  if (failsCheck(findings, options)) throw new ExitStatus(1);
}

async function checkLaunch(kernel: Kernel, options: Options): Promise<CheckResult> {
  const launch = parseLaunch(options);
  const stepLimit = wholeNumber("--step-limit", options.stepLimit);
  const { buffers, constants } = await parseArguments(kernel.reflection, options);
  const args = Object.fromEntries([...constants, ...buffers.map((one) => [one.name, one.bytes])]);
  const { stderr } = process;
  let [due, isShown] = [Date.now() + QUIET_MS, false];
  const onProgress = (fraction: number): void => {
    if (Date.now() < due) return;
    due = Date.now() + (stderr.isTTY ? PROGRESS_MS.terminal : PROGRESS_MS.log);
    isShown = true;
    stderr.write(`checking: ${Math.floor(fraction * 100)}%${stderr.isTTY ? "\r" : "\n"}`);
  };
  try {
    return await check(kernel, args, { ...launch, stepLimit, onProgress });
  } finally {
    if (isShown && stderr.isTTY) stderr.clearLine(0);
  }
}

function summary({ findings, launched }: CheckResult): string {
  const counts = ["error", "note"].map((name) => {
    const { length } = findings.filter(({ severity }) => severity === name);
    return `${length} ${name}${length === 1 ? "" : "s"}`;
  });
  if (launched) return counts.join(", ");
  return `${counts.join(", ")}; ran nothing: to find races and hangs, give a launch (--groups or --threads, and --arg)`;
}
