import { BuiltIn, Decoration, ExecutionMode, Op } from "../../src/spirv/enums.generated.js";

const HEADER_WORDS = 5;
const LOCAL_SIZE_WORDS = 6;

/** The same module with workgroups of one invocation, which cannot race with itself. */
export function withOneInvocation(binary: Uint8Array): Uint8Array {
  const words = new Uint32Array(new Uint8Array(binary).buffer);
  const kept = [...words.subarray(0, HEADER_WORDS)];
  for (let at = HEADER_WORDS; at < words.length; at += words[at]! >>> 16) {
    const instruction = words.subarray(at, at + (words[at]! >>> 16));
    const opcode = words[at]! & 0xffff;
    const [, target, kind, operand] = instruction;
    const setsSize =
      (opcode === Op.ExecutionMode && kind === ExecutionMode.LocalSize) ||
      (opcode === Op.ExecutionModeId && kind === ExecutionMode.LocalSizeId);
    // The constant that has this decoration overrides the execution mode.
    const overridesSize =
      opcode === Op.Decorate && kind === Decoration.BuiltIn && operand === BuiltIn.WorkgroupSize;
    if (setsSize) {
      kept.push(
        (LOCAL_SIZE_WORDS << 16) | Op.ExecutionMode,
        target!,
        ExecutionMode.LocalSize,
        1,
        1,
        1,
      );
    } else if (!overridesSize) {
      kept.push(...instruction);
    }
  }
  return new Uint8Array(Uint32Array.from(kept).buffer);
}
