/** Runs checks in child processes, so that a driver's crash or hang costs one cell of the table. */
import { type ChildProcess, fork } from "node:child_process";
import { stripVTControlCharacters } from "node:util";
import type { Baseline, CheckName, Outcome, Result } from "./table.js";

export interface Job {
  readonly module: string;
  readonly checks: readonly CheckName[];
}

export interface Request {
  readonly module: string;
  readonly check: CheckName;
  /** For the checks that run the module. */
  readonly baseline: Baseline | undefined;
}

export interface PoolOptions {
  /** A program that answers each `Request` with an `Outcome`. */
  readonly worker: URL;
  readonly environment: NodeJS.ProcessEnv;
  readonly processes: number;
  readonly timeoutSeconds: number;
  readonly onResult?: (result: Result) => void;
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
    const process = fork(worker, {
      env,
      execArgv,
      serialization: "advanced",
      stdio: ["ignore", "ignore", "pipe", "ipc"],
    });
    process.stderr!.on("data", (chunk) => {
      this.output = `${this.output}${chunk}`.slice(-KEPT_OUTPUT);
    });
    return process;
  }
}

/** PoCL and lavapipe each bring their own LLVM, and crash if they share a process. */
const NEEDS_OWN_PROCESS: CheckName = "opencl.runs";

/** One process takes a job's checks in order, so that they can share their work. */
export async function runJobs(jobs: readonly Job[], options: PoolOptions): Promise<Result[]> {
  const results: Result[][] = jobs.map(() => []);
  const queue = jobs.entries();
  const drain = async (): Promise<void> => {
    const [usual, apart] = [new Child(options), new Child(options)];
    for (const [index, { module, checks }] of queue) {
      let baseline: Baseline | undefined;
      for (const check of checks) {
        const runs = check.endsWith(".runs");
        if (runs && !baseline) continue;
        const start = performance.now();
        const child = check === NEEDS_OWN_PROCESS ? apart : usual;
        const outcome = await child.ask({ module, check, baseline: runs ? baseline : undefined });
        if (outcome.kind === "passed") baseline ??= outcome.baseline;
        const result = { module, check, outcome, seconds: (performance.now() - start) / 1000 };
        results[index]!.push(result);
        options.onResult?.(result);
      }
    }
    usual.stop();
    apart.stop();
  };
  await Promise.all(Array.from({ length: options.processes }, drain));
  return results.flat();
}
