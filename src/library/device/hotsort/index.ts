/** A bitonic sort for small inputs and rows: few launches, and most of the work in registers. */

import type { DeviceBuffer } from "../../../devices/buffer.js";
import { copyElements } from "../../common/copy.js";
import { merged } from "../../common/merged.js";
import { typeNamed } from "../../common/types.js";
import { cellBytes, type SlabShape, slabShapeFor } from "../../tuning/comparison-sorts.js";
import { longestRun, type SortJob } from "../sorting/job.js";
import { needsPositions } from "./items.js";
import { blockSortKernel, cleanKernel, type HotsortVariant, mergeKernel } from "./kernels.js";
import { planHotsort } from "./plan.js";

const KERNELS = { blockSort: blockSortKernel, merge: mergeKernel, clean: cleanKernel };

function variantFor(job: SortJob, shape: SlabShape): HotsortVariant {
  const { keys, values, runs, extent } = job;
  const lengths = extent.count ? "count" : "capacity";
  return {
    type: typeNamed(keys.type),
    descending: job.descending,
    numbered: needsPositions(job),
    values: typeof values === "object" ? typeNamed(values.type) : values,
    writesKeys: job.outKeys !== undefined,
    lengths: runs.kind === "segments" ? "offsets" : lengths,
    ...shape,
  };
}

/** The bytes that a key, with its position if it needs one, takes in workgroup memory. */
export function itemBytesOf(job: SortJob): number {
  return cellBytes(typeNamed(job.keys.type)) + (needsPositions(job) ? 4 : 0);
}

export function shapeOf(job: SortJob): SlabShape {
  const longestRow = job.runs.kind === "whole" ? undefined : longestRun(job);
  return slabShapeFor(job.call, { itemBytes: itemBytesOf(job), longestRow });
}

export async function hotsort(job: SortJob, shape: SlabShape = shapeOf(job)): Promise<void> {
  const { call, extent, runs, outKeys, outValues } = job;
  const variant = variantFor(job, shape);
  const longest = longestRun(job);
  const block = shape.threads * shape.registers;
  if (runs.kind === "segments" && longest > block) {
    const problem = `hotsort takes only segments that the host can see to have at most ${block} keys`;
    throw call.error(problem, 'use the algorithm "auto" or "mergepath"');
  }
  const rowCount = runs.kind === "rows" ? runs.rowCount : 1;
  const plan = planHotsort(shape, longest, runs.kind === "segments" ? runs.segmentCount : rowCount);
  const slabKeys = call.scratch("keys", plan.scratchLength * cellBytes(variant.type));
  const slabPositions = call.scratch("values", variant.numbered ? plan.scratchLength * 4 : 0);

  // The last launch fetches values and NaNs from the input, while other workgroups write the output.
  const copies: { from: DeviceBuffer; to: DeviceBuffer }[] = [];
  const preserved = (from: DeviceBuffer, out: DeviceBuffer | undefined, name: string) => {
    if (from !== out || plan.steps.length === 1) return from;
    const to = call.scratch(name, extent.capacity * typeNamed(from.type).bytes);
    copies.push({ from, to });
    return to;
  };
  const keys =
    variant.type.kind === "float" ? preserved(job.keys, outKeys, "spare keys") : job.keys;
  const values =
    typeof job.values === "object" ? preserved(job.values, outValues, "spare values") : undefined;
  for (const copy of copies) await copyElements(call, copy.from.type, copy, extent);

  const buffers = { keys, values, outKeys, outValues, slabKeys, slabPositions };
  const lengths = runs.kind === "rows" ? { capacity: runs.rowLength } : extent;
  const offsets = runs.kind === "segments" ? runs.offsets : undefined;
  const built: Partial<Record<keyof typeof KERNELS, ReturnType<typeof cleanKernel>>> = {};
  for (const { kernel, groups, args } of plan.steps) {
    built[kernel] ??= KERNELS[kernel](variant);
    await call.run(built[kernel], merged(buffers, lengths, { offsets }, args), groups);
  }
}
