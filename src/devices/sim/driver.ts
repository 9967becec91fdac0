import type { Reflection } from "../../compile/reflection.js";
import { HeddleError } from "../../ir/error.js";
import type { Global } from "../../ir/module.js";
import type { DeviceInfo, Dispatch, Driver, PipelineRequest } from "../driver.js";
import { hostInfo } from "../host/info.js";
import { compileProgram } from "./compile.js";
import { allocating, launch, type Starvation } from "./launch.js";
import { bindingKey } from "./memory.js";
import { checkSubgroupSize, printToConsole, SUBGROUP_SIZES } from "./options.js";
import type { Program } from "./program.js";
import { Queue } from "./queue.js";
import { DEFAULT_STEP_LIMIT } from "./watchdog.js";
import type { Grid } from "./workgroup.js";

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

const WORKGROUP_BYTES = 256 * 1024;

/** Memory and the queue. What a pipeline is, and how it runs, is left to `sim` and the checker. */
export abstract class HostDriver<Pipeline> implements Driver<Uint8Array, Pipeline> {
  readonly info: DeviceInfo;
  protected readonly queue = new Queue();

  constructor(subgroupSize?: number) {
    const description = "Heddle's reference interpreter";
    const sizes = { subgroupSize: checkSubgroupSize(subgroupSize), subgroupSizes: SUBGROUP_SIZES };
    this.info = hostInfo({ name: "sim", description, ...sizes }, WORKGROUP_BYTES);
  }

  abstract createPipeline(request: PipelineRequest): Pipeline;
  abstract dispatch(pipeline: Pipeline, dispatch: Dispatch<Uint8Array>): void;

  allocate(bytes: number, contents?: Uint8Array): Uint8Array {
    return allocating(() => (contents ? new Uint8Array(contents) : new Uint8Array(bytes)));
  }

  /** The garbage collector frees it once no queued work refers to it. */
  free(): void {}

  write(memory: Uint8Array, offset: number, data: Uint8Array): void {
    const kept = this.queue.idle ? data : new Uint8Array(data);
    this.queue.after(() => memory.set(kept, offset));
  }

  read(memory: Uint8Array, offset: number, bytes: number): Promise<Uint8Array> {
    return this.queue.result(() => memory.slice(offset, offset + bytes));
  }

  finish(): Promise<void> {
    return this.queue.result(() => undefined);
  }

  startTimer(): () => Promise<number> {
    let start = 0;
    this.queue.after(() => {
      start = this.queue.clock;
    });
    return (): Promise<number> => this.queue.result(() => this.queue.clock - start);
  }

  abort(): void {
    this.queue.cancel(new HeddleError("device", "the work on the sim device was aborted"));
  }

  close(): void {
    this.queue.drain();
  }
}

/** Copies what the dispatch only lends. */
export function gridOf(reflection: Reflection, dispatch: Dispatch<Uint8Array>): Grid {
  const push = [new Uint8Array(dispatch.push)];
  const bound = new Map(
    reflection.buffers.map((buffer, index) => {
      return [bindingKey(buffer), [...(dispatch.buffers[index] ?? [])]];
    }),
  );
  const bindings = ({ binding }: Global): readonly Uint8Array[] => {
    return binding ? (bound.get(bindingKey(binding)) ?? []) : push;
  };
  return { groups: [...dispatch.groups], bindings, print: printToConsole };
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
