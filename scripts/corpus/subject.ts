/** One module under test, with the work that its checks share. */

import type { Driver } from "../../src/devices/driver.js";
import { checkFits, checkSubgroupSize } from "../../src/devices/launch.js";
import { openVulkan, type VulkanDriver } from "../../src/devices/vulkan/index.js";
import {
  type Compiled,
  compile,
  HeddleError,
  type Kernel,
  load,
  type Target,
} from "../../src/index.js";
import { cloneModule } from "../../src/ir/clone.js";
import type { CorpusModule } from "../../test/support/corpus.js";
import { firstDifference } from "./compare.js";
import { findTrials, type Trial } from "./determinism.js";
import type { HazardKind } from "./hazards.js";
import { type Buffers, type Inputs, RUNTIME_BUFFER_COUNT } from "./inputs.js";
import { withOneInvocation } from "./one-invocation.js";
import { type Outcome, PASSED } from "./table.js";

export function once<T>(make: () => T): () => T {
  let made: { value: T } | undefined;
  return (): T => {
    made ??= { value: make() };
    return made.value;
  };
}

export const lavapipe: () => VulkanDriver = once(() => openVulkan({ adapter: "llvmpipe" }));

const BETWEEN_INVOCATIONS: readonly string[] = [
  "race",
  "order-dependent atomics",
  "divergent barrier",
] satisfies HazardKind[];

interface Reference {
  readonly trial: Trial;
  /** What the original module left on lavapipe. */
  readonly expected: Buffers;
}

async function launch(driver: Driver, pipeline: unknown, inputs: Inputs): Promise<Buffers> {
  const buffers = inputs.buffers.map((bound) => {
    return bound.map((bytes) => driver.allocate(bytes.length, bytes));
  });
  try {
    driver.dispatch(pipeline, { buffers, push: inputs.push, groups: inputs.groups });
    const results: Uint8Array[][] = buffers.map(() => []);
    for (const [index, bound] of inputs.buffers.entries()) {
      for (const [at, { length }] of bound.entries()) {
        results[index]!.push(await driver.read(buffers[index]![at], 0, length));
      }
    }
    return results;
  } finally {
    for (const memory of buffers.flat()) driver.free(memory);
  }
}

function subgroupSizeOf({ reflection }: Kernel): number {
  return reflection.subgroupSize ?? lavapipe().info.subgroupSize;
}

/** Set where the kernel asks for more than the device says that it has. */
function beyond({ info }: Driver, kernel: Kernel): Outcome | undefined {
  try {
    checkFits(kernel.reflection, info);
    if (usesSubgroups(kernel)) checkSubgroupSize(subgroupSizeOf(kernel), info);
    return undefined;
  } catch (error) {
    if (!(error instanceof HeddleError)) throw error;
    return { kind: "setAside", reason: "beyond the device", detail: error.reason };
  }
}

function usesSubgroups({ reflection }: Kernel): boolean {
  return reflection.features.includes("subgroups");
}

function bufferCountsOf({ buffers }: Inputs): number[] {
  return buffers.map(({ length }) => length);
}

function adopt({ code, reflection }: Compiled<"spirv">, inputs: Inputs): unknown {
  const words = new Uint32Array(new Uint8Array(code).buffer);
  return lavapipe().pipelineFromSpirv(words, reflection, { bufferCounts: bufferCountsOf(inputs) });
}

export class Subject {
  readonly kernel: () => Kernel;
  private original: { kernel: Kernel; references: Reference[] } | undefined;

  constructor(readonly module: CorpusModule) {
    this.kernel = once(() => load(module.input(), { name: module.name }));
  }

  /** Some targets must be told how long an array of buffers is, as a user would tell them. */
  code<To extends Target>(to: To): Compiled<To>["code"] {
    const open = this.kernel().reflection.buffers.filter(({ count }) => count === "runtime");
    const bufferCounts = Object.fromEntries(open.map(({ name }) => [name, RUNTIME_BUFFER_COUNT]));
    return compile(this.kernel(), { to, bufferCounts }).code;
  }

  /**
   * Passes if the module is deterministic on some inputs, and lavapipe has run it on those. Many
   * tests race only because every invocation does the same, so those are tried again with one.
   */
  async runOriginal(): Promise<Outcome> {
    const outcome = await this.runOnLavapipe(this.kernel(), this.module.binary());
    if (outcome.kind !== "setAside" || !BETWEEN_INVOCATIONS.includes(outcome.reason)) {
      return outcome;
    }
    const code = withOneInvocation(this.module.binary());
    const alone = await this.runOnLavapipe(load(code, { name: this.module.name }), code);
    return alone.kind === "passed" ? { ...alone, oneInvocation: true } : outcome;
  }

  /** Runs the kernel by a driver's own route. */
  compareDevice(driver: Driver): Promise<Outcome> {
    return this.compare(driver, (kernel, inputs) => {
      return driver.createPipeline({
        module: cloneModule(kernel.module),
        reflection: kernel.reflection,
        subgroupSize: usesSubgroups(kernel) ? subgroupSizeOf(kernel) : undefined,
        bufferCounts: bufferCountsOf(inputs),
      });
    });
  }

  /** Runs a finished SPIR-V module on lavapipe, as the original is run. */
  compareSpirv(translate: (kernel: Kernel) => Compiled<"spirv">): Promise<Outcome> {
    return this.compare(lavapipe(), (kernel, inputs) => adopt(translate(kernel), inputs));
  }

  private async runOnLavapipe(kernel: Kernel, code: Uint8Array): Promise<Outcome> {
    const unfit = beyond(lavapipe(), kernel);
    if (unfit) return unfit;
    const verdict = findTrials(kernel, subgroupSizeOf(kernel));
    if ("reason" in verdict) return { kind: "setAside", ...verdict };
    const pipeline = adopt({ code, reflection: kernel.reflection }, verdict.trials[0]!);
    const references: Reference[] = [];
    for (const trial of verdict.trials) {
      references.push({ trial, expected: await launch(lavapipe(), pipeline, trial) });
    }
    this.original = { kernel, references };
    return PASSED;
  }

  private async compare(
    driver: Driver,
    createPipeline: (kernel: Kernel, inputs: Inputs) => unknown,
  ): Promise<Outcome> {
    // An earlier check may have crashed the process that ran it.
    if (!this.original) await this.runOriginal();
    const { kernel, references } = this.original!;
    const unfit = beyond(driver, kernel);
    if (unfit) return unfit;
    const pipeline = createPipeline(kernel, references[0]!.trial);
    for (const { trial, expected } of references) {
      const found = await launch(driver, pipeline, trial);
      const difference = firstDifference(found, expected, trial.floats);
      if (difference) return { kind: "failed", detail: `${difference} (${trial.description})` };
    }
    return PASSED;
  }
}
