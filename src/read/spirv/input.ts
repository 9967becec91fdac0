import { HeddleError } from "../../ir/error.js";
import type { Location, Source } from "../../ir/location.js";
import { decodeInstructions, type Instruction, type Locator, wordsOf } from "../../spirv/decode.js";
import { disassembleInstructions } from "../../spirv/disassemble.js";

/** A module as the binary reader takes it, whichever format it came in. */
export interface SpirvInput {
  readonly words: Uint32Array;
  readonly locate: (index: number) => Location;
  /** The names that assembly text gave to ids. */
  readonly idNames?: ReadonlyMap<number, string>;
}

/** Line N of a binary is its Nth instruction. */
export function binaryInput(name: string, bytes: Uint8Array): SpirvInput {
  const words = wordsOf(bytes);
  let lines: string[] | undefined;
  const source: Source = {
    name,
    lineText(line: number): string | undefined {
      lines ??= disassembleInstructions(leadingInstructions(words));
      return lines[line - 1]?.split("\n", 1)[0];
    },
  };
  return { words, locate: (index) => ({ source, line: index + 1, column: 1 }) };
}

const nowhere: Locator = () => undefined;

/** The instructions before the first malformed one. */
function leadingInstructions(words: Uint32Array): Instruction[] {
  const instructions: Instruction[] = [];
  try {
    decodeInstructions(words, nowhere, instructions);
  } catch (error) {
    if (!(error instanceof HeddleError)) throw error;
  }
  return instructions;
}
