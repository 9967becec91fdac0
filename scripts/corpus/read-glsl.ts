/** Heddle's GLSL reader, held against glslang's build of the same file. */
import { readFileSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { Kernel } from "../../src/kernel/kernel.js";
import { readGlsl } from "../../src/read/glsl/index.js";
import { type Subject, translate } from "./subject.js";
import { type Outcome, PASSED } from "./table.js";

function fromSource({ module: { name, path } }: Subject, oneInvocation = false): Kernel {
  const { module } = readGlsl(readFileSync(path, "utf8"), { name });
  return new Kernel(oneInvocation ? { ...module, workgroupSize: [1, 1, 1] } : module);
}

function interfaceOf({ reflection }: Kernel): unknown {
  const { buffers, workgroupSize } = reflection;
  return { workgroupSize, buffers: buffers.map(({ name, set, binding }) => [name, set, binding]) };
}

/** It must also compile, and take its buffers by the same names. */
export function readsGlsl(subject: Subject): Outcome {
  const kernel = fromSource(subject);
  translate(kernel, "spirv");
  const [found, expected] = [interfaceOf(kernel), interfaceOf(subject.kernel())];
  if (isDeepStrictEqual(found, expected)) return PASSED;
  return { kind: "failed", detail: `${JSON.stringify(found)}, not ${JSON.stringify(expected)}` };
}

export function runsGlslSource(subject: Subject): Promise<Outcome> {
  const kernel = fromSource(subject, subject.baseline!.oneInvocation);
  return subject.compareSpirv(() => translate(kernel, "spirv"));
}
