/** What other translators make of the same modules, judged as Heddle's output is. */

import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { translate } from "naga-wasm";
import { wgslComplaints } from "../../test/support/dawn.js";
import { inTemporaryFolder } from "../temporary.js";
import type { Subject } from "./subject.js";
import { type Outcome, PASSED } from "./table.js";

function spirvCross({ module }: Subject, flags: readonly string[]): string {
  const options = { input: module.binary(), encoding: "utf8", stdio: "pipe" } as const;
  return execFileSync("spirv-cross", ["-", ...flags], options);
}

async function attempt(action: () => unknown): Promise<Outcome> {
  try {
    await action();
    return PASSED;
  } catch (error) {
    // A peer that is not installed must not look like one that declines everything.
    if ((error as NodeJS.ErrnoException).code === "ENOENT") throw error;
    return { kind: "refused", detail: (error as Error).message.split("\n", 3).join(" ") };
  }
}

/** The stand-in for Metal's library covers only what Heddle emits, so any MSL at all counts. */
export function crossToMsl(subject: Subject): Promise<Outcome> {
  return attempt(() => spirvCross(subject, ["--msl", "--msl-version", "30000"]));
}

export function crossToGlsl(subject: Subject): Promise<Outcome> {
  const judge = (folder: string): void => {
    const output = join(folder, "kernel.spv");
    const input = spirvCross(subject, ["--vulkan-semantics"]);
    const target = ["--target-env", "vulkan1.2"];
    const flags = ["--stdin", "-S", "comp", ...target, "-o", output];
    execFileSync("glslangValidator", flags, { input, stdio: "pipe" });
    // It keeps the input's layouts, so it is allowed whatever the input was.
    const allowed = subject.module.validatorFlags.slice(2);
    execFileSync("spirv-val", [...target, ...allowed, output], { stdio: "pipe" });
  };
  return attempt(() => inTemporaryFolder(judge));
}

export function nagaToWgsl({ module }: Subject): Promise<Outcome> {
  return attempt(async () => {
    const code = translate({ from: "spirv", to: "wgsl", source: module.binary() });
    const complaints = await wgslComplaints(code);
    if (complaints) throw new Error(`Dawn: ${complaints}`);
  });
}
