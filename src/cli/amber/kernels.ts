/** Loads a pipeline's shader, and works out the parts of a launch that depend on it. */
import { type DeviceInfo, type Kernel, type Launch, load, type Reflection } from "../../index.js";
import { readSlot } from "../../values/scalars.js";
import { loadOpenCl, parameterAt } from "./opencl.js";
import type { Pipeline, Script } from "./script.js";

/** As in Vulkan, a script gives a constant's bits, and may give ids that the shader lacks. */
function specValues(
  { specConstants }: Reflection,
  bits: Pipeline["spec"],
): Record<number, number | bigint | boolean> {
  const view = new DataView(new ArrayBuffer(8));
  const given = specConstants.filter(({ id }) => bits.has(id));
  return Object.fromEntries(
    given.map(({ id, type }) => {
      view.setUint32(0, bits.get(id)!, true);
      return [id, type === "bool" ? bits.get(id) !== 0 : readSlot(view, { type, offset: 0 })];
    }),
  );
}

export function loadKernel(pipeline: Pipeline, script: Script): Kernel {
  const { format, name, source } = pipeline.shader!;
  const { entry, defines } = pipeline;
  const options = { name, from: format, entry, includes: script.include };
  if (format === "opencl") return loadOpenCl(String(source), { ...options, defines }, pipeline);
  const plain = load(source, options);
  const spec = specValues(plain.reflection, pipeline.spec);
  return Object.keys(spec).length === 0 ? plain : load(source, { ...options, spec });
}

export function launchOf(pipeline: Pipeline, { subgroupSizes }: DeviceInfo): Launch {
  const bounds = { MIN: Math.min(...subgroupSizes), MAX: Math.max(...subgroupSizes) };
  const wanted = pipeline.subgroupSize;
  return { subgroupSize: typeof wanted === "string" ? bounds[wanted] : wanted };
}

export function namedArguments({ args, shader }: Pipeline, kernel: Kernel): Map<string, unknown> {
  const named = new Map<string, unknown>();
  for (const [key, value] of args) {
    const name = typeof key === "string" ? key : parameterAt(key, String(shader!.source), kernel);
    named.set(name, Array.isArray(value) && value.length === 1 ? value[0] : value);
  }
  return named;
}
