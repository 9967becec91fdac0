/** The child process of `pool.ts`. */
import { HeddleError } from "../../src/index.js";
import { corpusModules } from "../../test/support/corpus.js";
import { CHECKS } from "./checks.js";
import type { Request } from "./pool.js";
import { Subject } from "./subject.js";
import type { Outcome } from "./table.js";

const modules = new Map(corpusModules().map((module) => [module.name, module]));
let subject: Subject | undefined;

async function answer({ module, check, baseline }: Request): Promise<Outcome> {
  if (subject?.module.name !== module) subject = new Subject(modules.get(module)!);
  subject.baseline = baseline;
  try {
    return await CHECKS[check](subject);
  } catch (error) {
    if (!(error instanceof HeddleError)) {
      return { kind: "failed", detail: String((error as Error).stack ?? error) };
    }
    if (check.endsWith(".runs") && error.code === "limit") {
      return { kind: "setAside", reason: "beyond the device", detail: error.reason };
    }
    if (error.line === undefined) return { kind: "failed", detail: error.message };
    const detail = `line ${error.line}: ${error.reason}`;
    if (check.endsWith(".accepted")) return { kind: "refused", detail };
    return { kind: "setAside", reason: "refused", detail };
  }
}

process.on("message", async (request: Request) => process.send!(await answer(request)));
process.on("disconnect", () => process.exit());
