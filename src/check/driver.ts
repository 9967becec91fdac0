/** The `sim` device, checking every launch. */
import type { Reflection } from "../compile/reflection.js";
import type { Dispatch, PipelineRequest } from "../devices/driver.js";
import type { Grid } from "../devices/sim/grid.js";
import { gridOf } from "../devices/sim/grid.js";
import { HostDriver } from "../devices/sim/host-driver.js";
import { HeddleError } from "../ir/error.js";
import { Checker, type CheckerOptions } from "./checker.js";
import type { Finding } from "./finding.js";
import { formatFinding } from "./format.js";

interface Pipeline {
  readonly checker: Checker;
  readonly reflection: Reflection;
}

interface CheckingOptions extends CheckerOptions {
  onFindings(findings: Finding[]): void;
  readonly onProgress?: ((fraction: number) => void) | undefined;
  /** Drops what the kernel prints. */
  readonly isSilent?: boolean;
}

export class CheckingDriver extends HostDriver<Pipeline> {
  constructor(private readonly options: CheckingOptions) {
    super();
  }

  createPipeline({ module, reflection, subgroupSize }: PipelineRequest): Pipeline {
    const options = { ...this.options, subgroupSize: this.options.subgroupSize ?? subgroupSize };
    return { checker: new Checker(module, options), reflection };
  }

  dispatch({ checker, reflection }: Pipeline, dispatch: Dispatch<Uint8Array>): void {
    const grid = gridOf(reflection, dispatch);
    const silent = { ...grid, print(): void {} };
    this.queue.push(this.job(checker, this.options.isSilent ? silent : grid));
  }

  private *job(checker: Checker, grid: Grid): Generator<void> {
    const running = checker.launch(grid);
    let [step, progress] = [running.next(), 0];
    for (; !step.done; step = running.next()) {
      progress = Math.max(progress, step.value);
      this.options.onProgress?.(progress);
      yield;
    }
    this.options.onFindings(step.value);
  }
}

function refuseErrors(findings: Finding[]): void {
  const errors = findings.filter(({ severity }) => severity === "error");
  if (errors.length === 0) return;
  const reason = ["the launch failed its check", ...errors.map(formatFinding)].join("\n");
  throw new HeddleError("check", reason);
}

export function openChecking(check: true | ((findings: Finding[]) => void)): CheckingDriver {
  return new CheckingDriver({ onFindings: typeof check === "function" ? check : refuseErrors });
}
