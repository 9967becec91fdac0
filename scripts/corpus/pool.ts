/** Runs checks in child processes, so that a driver's crash or hang costs one cell of the table. */
import { type ChildProcess, fork } from "node:child_process";
import { stripVTControlCharacters } from "node:util";
import type { CheckName, Outcome, Result } from "./table.js";

export interface Job {
  readonly module: string;
  readonly checks: readonly CheckName[];
}

export interface Request {
  readonly module: string;
  readonly check: CheckName;
}

export interface PoolOptions {
  /** A program that answers each `Request` with an `Outcome`. */
  readonly worker: URL;
  readonly environment: NodeJS.ProcessEnv;
  readonly processes: number;
  readonly timeoutSeconds: number;
}

const KEPT_OUTPUT = 600;

class Child {
  private process: ChildProcess | undefined;
  private output = "";

  constructor(private readonly options: PoolOptions) {}

  ask(request: Request): Promise<Outcome> {
    this.process ??= this.start();
    const { process } = this;
    const { timeoutSeconds } = this.options;
    this.output = "";
    return new Promise((resolve) => {
      const settle = (outcome: Outcome): void => {
        clearTimeout(timer);
        process.off("message", settle).off("close", onClose);
        resolve(outcome);
      };
      const fail = (cause: string): void => {
        this.stop();
        const detail = `${cause}\n${stripVTControlCharacters(this.output)}`.trim();
        settle({ kind: "failed", detail });
      };
      const onClose = (code: number | null, signal: string | null): void => {
        fail(`the process died (${signal ?? `status ${code}`})`);
      };
      const timer = setTimeout(fail, timeoutSeconds * 1000, `no answer in ${timeoutSeconds} s`);
      process.on("message", settle).on("close", onClose);
      // A failure to send means that the process has died, which "close" reports.
      process.send(request, () => {});
    });
  }

  stop(): void {
    this.process?.kill("SIGKILL");
    this.process = undefined;
  }

  private start(): ChildProcess {
    const { worker, environment: env } = this.options;
    const execArgv = ["--import", "tsx"];
    const process = fork(worker, { env, execArgv, stdio: ["ignore", "ignore", "pipe", "ipc"] });
    process.stderr!.on("data", (chunk) => {
      this.output = `${this.output}${chunk}`.slice(-KEPT_OUTPUT);
    });
    return process;
  }
}

/** Without a run of the original there is nothing to compare with, and trying again would crash. */
function lacksOriginal(check: CheckName, earlier: readonly Result[]): boolean {
  const original = earlier.find((result) => result.check === "original");
  return check.endsWith(".runs") && original?.outcome.kind !== "passed";
}

/** One process takes all of a job's checks, in order, so that they can share their work. */
export async function runJobs(jobs: readonly Job[], options: PoolOptions): Promise<Result[]> {
  const results: Result[][] = jobs.map(() => []);
  const queue = jobs.entries();
  const drain = async (): Promise<void> => {
    const child = new Child(options);
    for (const [index, { module, checks }] of queue) {
      for (const check of checks) {
        if (lacksOriginal(check, results[index]!)) continue;
        const start = performance.now();
        const outcome = await child.ask({ module, check });
        const seconds = (performance.now() - start) / 1000;
        results[index]!.push({ module, check, outcome, seconds });
      }
    }
    child.stop();
  };
  await Promise.all(Array.from({ length: options.processes }, drain));
  return results.flat();
}
