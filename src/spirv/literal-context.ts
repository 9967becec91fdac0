import { type Instruction, stringAt } from "./decode.js";
import { Op } from "./enums.generated.js";
import { type ExtendedSet, extendedSet } from "./grammar.js";

export interface NumberType {
  readonly kind: "signed" | "unsigned" | "float";
  readonly width: number;
}

export interface FloatFormat {
  readonly exponentBits: number;
  readonly fractionBits: number;
}

export const FLOAT_FORMATS: Readonly<Record<number, FloatFormat>> = {
  16: { exponentBits: 5, fractionBits: 10 },
  32: { exponentBits: 8, fractionBits: 23 },
  64: { exponentBits: 11, fractionBits: 52 },
};

type Definition = Omit<Instruction, "index">;

/** What assembly text leaves to earlier instructions: the types of numbers, and imported sets. */
export class LiteralContext {
  /** By the id of the type, and of each value of that type. */
  private readonly numbers = new Map<number, NumberType>();
  private readonly sets = new Map<number, ExtendedSet | undefined>();

  record({ opcode, type, id, operands }: Definition): void {
    const width = operands[0] ?? 0;
    if (opcode === Op.TypeInt) {
      this.numbers.set(id, { kind: operands[1] ? "signed" : "unsigned", width });
    } else if (opcode === Op.TypeFloat) {
      // The bits of another encoding, such as bfloat16, are shown as an integer.
      const standard = operands.length === 1 && width in FLOAT_FORMATS;
      this.numbers.set(id, { kind: standard ? "float" : "unsigned", width });
    } else if (opcode === Op.ExtInstImport) {
      this.sets.set(id, extendedSet(stringAt(operands, 0).text));
    } else {
      const number = this.numbers.get(type);
      if (number !== undefined) this.numbers.set(id, number);
    }
  }

  /** The type of the `number` operands of a constant or a switch. */
  numberType({ opcode, type, operands }: Definition): NumberType | undefined {
    const number = this.numbers.get(opcode === Op.Switch ? operands[0]! : type);
    return number !== undefined && number.width >= 1 && number.width <= 64 ? number : undefined;
  }

  importedSet(id: number): ExtendedSet | undefined {
    return this.sets.get(id);
  }
}

/** The bits of a literal of up to 64 bits. */
export function literalBits(words: readonly number[], start: number, width: number): bigint {
  const low = BigInt(words[start] ?? 0);
  return BigInt.asUintN(width, width > 32 ? (BigInt(words[start + 1] ?? 0) << 32n) | low : low);
}

/** The words of a literal. A narrow signed integer is sign-extended. */
export function literalWords(bits: bigint, { kind, width }: NumberType): number[] {
  const extended = kind === "signed" ? BigInt.asIntN(width, bits) : BigInt.asUintN(width, bits);
  const low = Number(BigInt.asUintN(32, extended));
  return width > 32 ? [low, Number(BigInt.asUintN(32, extended >> 32n))] : [low];
}
