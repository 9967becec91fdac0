import type { Reflection } from "../../compile/reflection.js";
import type { Dispatch, PipelineRequest } from "../driver.js";
import { compileProgram } from "./compile.js";
import { gridOf } from "./grid.js";
import { HostDriver } from "./host-driver.js";
import { launch, type Starvation } from "./launch.js";
import type { Program } from "./program.js";
import { DEFAULT_STEP_LIMIT } from "./watchdog.js";

interface SimOptions {
  /** A power of two from 1 to 128. The default is 32. */
  readonly subgroupSize?: number | undefined;
  /** How much one workgroup may do, roughly in instructions run by single invocations. */
  readonly stepLimit?: number | undefined;
  /** For testing that no launch relies on fair scheduling. */
  readonly starve?: Starvation | undefined;
}

interface Pipeline {
  readonly program: Program;
  readonly reflection: Reflection;
}

export class SimDriver extends HostDriver<Pipeline> {
  constructor(private readonly options: SimOptions) {
    super(options.subgroupSize);
  }

  createPipeline({ module, reflection, subgroupSize }: PipelineRequest): Pipeline {
    const size = subgroupSize ?? module.subgroupSize ?? this.info.subgroupSize;
    return { program: compileProgram(module, { subgroupSize: size }), reflection };
  }

  dispatch({ program, reflection }: Pipeline, dispatch: Dispatch<Uint8Array>): void {
    const { stepLimit = DEFAULT_STEP_LIMIT, starve } = this.options;
    this.queue.push(launch(program, gridOf(reflection, dispatch), stepLimit, starve));
  }
}

export function openSim(options: SimOptions = {}): SimDriver {
  return new SimDriver(options);
}
