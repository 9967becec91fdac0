import { createRequire } from "node:module";
import { Command, CommanderError } from "commander";
import { HeddleError } from "../index.js";
import { addCheck } from "./check.js";
import { addCompile } from "./compile.js";
import { addDevices } from "./devices.js";
import { ExitStatus } from "./exit-status.js";
import { addInspect } from "./inspect.js";
import { messageInFile } from "./module-places.js";
import { addPlayground } from "./playground.js";
import { addRun } from "./run.js";
import { addTest } from "./test.js";
import { examples, LocatedError, printable, UsageError } from "./usage.js";

const BAD_INPUT = 2;
/** EX_SOFTWARE, so that a script never takes Heddle's own fault for the kernel's. */
const INTERNAL_ERROR = 70;

const COMMANDS = [addCompile, addRun, addCheck, addTest, addInspect, addDevices, addPlayground];

function program(): Command {
  const { version } = createRequire(import.meta.url)("../../package.json") as { version: string };
  const command = new Command("heddle")
    .description("Compile, run, check, test and inspect GPU compute kernels.")
    .version(version)
    .exitOverride()
    .showSuggestionAfterError();
  for (const add of COMMANDS) add(command);
  return command.addHelpText(
    "after",
    examples(
      "heddle inspect scale.spv",
      "heddle compile scale.spv --to cuda",
      "heddle run scale.spv --threads 8 --arg data=iota:8 --arg factor=2 --print data",
      "heddle run --help",
    ),
  );
}

function describeError(error: HeddleError | UsageError): string {
  if (error instanceof HeddleError && error.line !== undefined) return messageInFile(error);
  return error instanceof LocatedError ? error.message : `error: ${error.message}`;
}

/** Resolves to the exit status. */
export async function main(args: readonly string[]): Promise<number> {
  try {
    await program().parseAsync(args, { from: "user" });
    return 0;
  } catch (error) {
    if (error instanceof ExitStatus) return error.status;
    if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : BAD_INPUT;
    if (error instanceof HeddleError || error instanceof UsageError) {
      console.error(printable(describeError(error)));
      return BAD_INPUT;
    }
    const detail = process.env.HEDDLE_VERIFY ? (error as Error).stack : (error as Error).message;
    console.error(printable(`internal error: ${detail}`));
    console.error("  hint: this is a bug in Heddle; HEDDLE_VERIFY=1 shows where it arose");
    return INTERNAL_ERROR;
  }
}
