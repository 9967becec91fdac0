import {
  allFunctions,
  type Instruction,
  type Module,
  type Region,
  rootOf,
  type Value,
} from "../ir/module.js";
import { OPS } from "../ir/ops/table.js";
import { replace, resolveArgs, walk } from "../ir/rewrite.js";
import type { PointerType, Space } from "../ir/types.js";
import type { Pass } from "./pass.js";

/**
 * Merges a pure instruction with an equal one that is visible from it, and likewise a load where
 * nothing between the two may write to its space. Convergent ops are never merged.
 */
export const cse: Pass = {
  name: "cse",
  run(module: Module): void {
    for (const { region } of allFunctions(module)) new Merger().region(region);
  },
};

const NONE: readonly Space[] = [];
const SHARED: readonly Space[] = ["workgroup", "storage"];
const WRITABLE: readonly Space[] = ["private", ...SHARED];

/** The spaces in which a load may give something new after this instruction. */
function changedSpaces({ op, args }: Instruction): readonly Space[] {
  if (op === "store") return [(args[0]!.type as PointerType).space];
  if (op === "call") return WRITABLE;
  const { effect } = OPS[op];
  return effect === "write" || effect === "barrier" || effect === "convergent" ? SHARED : NONE;
}

function isRepeatable(pointer: Value): boolean {
  if ((pointer.type as PointerType).space === "private") return true;
  const root = rootOf(pointer);
  return root.kind === "global" && !root.coherent && !root.volatile;
}

class Merger {
  private readonly available = new Map<string, Value>();
  private readonly ids = new Map<Value, number>();
  /** Counts the writes to each space so far, so that older loads no longer match. */
  private readonly epochs: Record<Space, number> = {
    private: 0,
    workgroup: 0,
    storage: 0,
    uniform: 0,
    push: 0,
  };

  region(region: Region): void {
    const added: string[] = [];
    region.body = region.body.filter((instruction) => {
      resolveArgs(instruction);
      const key = this.keyOf(instruction);
      if (key === undefined) {
        this.passOver(instruction);
        return true;
      }
      const earlier = this.available.get(key);
      if (earlier) {
        replace(instruction.result, earlier);
        return false;
      }
      this.available.set(key, instruction.result);
      added.push(key);
      return true;
    });
    for (const key of added) this.available.delete(key);
  }

  private passOver(instruction: Instruction): void {
    const noteWrites = (writer: Instruction): void => {
      for (const space of changedSpaces(writer)) this.epochs[space]++;
    };
    noteWrites(instruction);
    // The writes of one iteration come before the loads of the next.
    if (instruction.op === "loop") walk(instruction.regions[0]!, noteWrites);
    for (const inner of instruction.regions) this.region(inner);
  }

  private keyOf({ op, args, attributes, result }: Instruction): string | undefined {
    if (op === "load" && isRepeatable(args[0]!)) {
      const { space } = args[0]!.type as PointerType;
      return `${this.idOf(args[0]!)}@${this.epochs[space]}`;
    }
    const { effect, commutative } = OPS[op];
    if (effect !== "pure") return undefined;
    const ids = args.map((arg) => this.idOf(arg));
    if (commutative && ids[0]! > ids[1]!) ids.reverse();
    const { index, stride, unchecked, precise } = attributes;
    const flags = (unchecked ? "u" : "") + (precise ? "p" : "");
    return `${op} ${result.type.id} ${index ?? stride ?? ""}${flags} ${ids.join()}`;
  }

  private idOf(value: Value): number {
    let id = this.ids.get(value);
    if (id === undefined) {
      id = this.ids.size;
      this.ids.set(value, id);
    }
    return id;
  }
}
