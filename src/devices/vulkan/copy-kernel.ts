/** Large copies run as a kernel: on an H100, the copy command reaches 850 GB/s and this 3,000. */
import { reflect } from "../../compile/reflect.js";
import { Builder } from "../../ir/builder.js";
import { type Access, type Global, newFunction } from "../../ir/module.js";
import { arrayOf, pointerTo, u32, vectorOf } from "../../ir/types.js";
import type { Dispatch, PipelineRequest } from "../driver.js";
import type { Adapter } from "./adapter.js";
import type { VulkanMemory } from "./memory.js";

const UNIT = vectorOf(u32, 4);
const WORKGROUP_SIZE = 256;
const GROUP_BYTES = WORKGROUP_SIZE * UNIT.size;
/** Below this, the time saved would never repay compiling the kernel. */
const MIN_BYTES = 2 ** 20;

function buffer(name: string, binding: number, access: Access): Global {
  const type = pointerTo("storage", arrayOf(UNIT, undefined));
  return { kind: "global", name, type, access, binding: { set: 0, binding } };
}

export function copyKernel(): PipelineRequest {
  const [from, to] = [buffer("from", 0, "read"), buffer("to", 1, "write")];
  const entry = newFunction("copy");
  const b = new Builder(entry.region);
  const index = b.extract(b.op("globalId", []), 0);
  b.store(b.element(to, index), b.load(b.element(from, index)));
  b.return();
  const workgroupSize = [WORKGROUP_SIZE, 1, 1] as const;
  const module = { entry, functions: [], globals: [from, to], overrides: [], workgroupSize };
  return { module, reflection: reflect(module), subgroupSize: undefined, bufferCounts: [1, 1] };
}

export function slice(memory: VulkanMemory, offset: number, bytes: number): VulkanMemory {
  return { block: memory.block, offset: memory.offset + offset, bytes, reserved: bytes };
}

/** The dispatches that copy the start of `from`, and how many bytes that is. It may be none. */
export function planCopy(
  { info, limits }: Adapter,
  from: VulkanMemory,
  to: VulkanMemory,
): { dispatches: Dispatch<VulkanMemory>[]; bytes: number } {
  const alignment = Math.max(UNIT.size, limits.minStorageBufferOffsetAlignment);
  const aligned = from.offset % alignment === 0 && to.offset % alignment === 0;
  if (!info.gpu || !aligned || from.bytes < MIN_BYTES) return { dispatches: [], bytes: 0 };

  const allGroups = Math.floor(from.bytes / GROUP_BYTES);
  const bindable = Math.floor(limits.maxStorageBufferRange / GROUP_BYTES);
  const maxGroups = Math.min(bindable, info.limits.groups[0]);
  const dispatches: Dispatch<VulkanMemory>[] = [];
  for (let first = 0; first < allGroups; first += maxGroups) {
    const count = Math.min(maxGroups, allGroups - first);
    const buffers = [from, to].map((all) => [slice(all, first * GROUP_BYTES, count * GROUP_BYTES)]);
    dispatches.push({ buffers, push: new Uint8Array(), groups: [count, 1, 1] });
  }
  return { dispatches, bytes: allGroups * GROUP_BYTES };
}
