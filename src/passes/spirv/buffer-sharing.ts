/** Which buffers Vulkan must be told are shared: between invocations, or between globals. */
import { ordersMemory } from "../../ir/attributes.js";
import { type Global, type Module, rootOf } from "../../ir/module.js";
import { walk } from "../../ir/rewrite.js";

export interface Sharing {
  /** Another global may reach its bytes, and one of the two writes. */
  readonly aliased: boolean;
  /** One invocation may have to see another's stores. */
  readonly coherent: boolean;
}

/** With `distinctBindings`, different bindings are known to be different memory. */
export function analyzeSharing(
  module: Module,
  distinctBindings: boolean,
): (buffer: Global) => Sharing {
  const read = new Set<Global>();
  const written = new Set<Global>();
  let ordersStorage = false;
  walk(module.entry.region, ({ op: name, args, attributes: { memory, order } }) => {
    const op = name.replace("cooperative.", "");
    const atomic = op.startsWith("atomic.");
    if (order !== "relaxed" && ordersMemory(memory, "storage")) ordersStorage = true;
    if (op !== "load" && op !== "store" && !atomic) return;
    const root = rootOf(args[0]!);
    if (root.kind !== "global" || root.type.space !== "storage") return;
    if (op !== "store") read.add(root);
    if (op !== "load") written.add(root);
  });

  const mayOverlap = (a: Global, b: Global): boolean => {
    if (a.binding?.set === b.binding?.set && a.binding?.binding === b.binding?.binding) return true;
    return !distinctBindings && !a.restrict && !b.restrict;
  };
  return (buffer: Global): Sharing => {
    const readers = [...read].filter((other) => mayOverlap(buffer, other));
    const writers = [...written].filter((other) => mayOverlap(buffer, other));
    const rivals = written.has(buffer) ? [...readers, ...writers] : writers;
    // Barriers do not order the accesses to a buffer that is not coherent.
    const communicates = ordersStorage && readers.length > 0 && writers.length > 0;
    return {
      aliased: rivals.some((other) => other !== buffer),
      coherent: Boolean(buffer.coherent || buffer.volatile) || communicates,
    };
  };
}
