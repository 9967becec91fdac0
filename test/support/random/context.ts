import type { Feature } from "../../../src/compile/reflection.js";
import { Builder } from "../../../src/ir/builder.js";
import { type Constant, compositeConstant, constant } from "../../../src/ir/constants.js";
import type { Func, Global, Instruction, Value } from "../../../src/ir/module.js";
import {
  arrayOf,
  bool,
  partCount,
  partType,
  SCALARS,
  type ScalarType,
  structOf,
  type Type,
  vectorOf,
} from "../../../src/ir/types.js";
import type { Random } from "./source.js";

export interface RandomOptions {
  /** What the target has, as in `device.info.features`. The default is everything. */
  readonly features?: readonly Feature[];
  /**
   * "portable" gives the same results whatever the subgroup size and whichever lanes are together.
   * "exact" needs one size of at least 4, lanes in the order of `localIndex`, and reconvergence.
   */
  readonly subgroups?: false | "portable" | "exact";
  /** Pointers that are selected, carried round loops, stored, offset, cast and compared. */
  readonly variablePointers?: boolean;
  /** These four are on unless turned off. */
  readonly floats?: boolean;
  readonly barriers?: boolean;
  readonly atomics?: boolean;
  readonly calls?: boolean;
  /** About how many statements to make. The default is 40. */
  readonly size?: number;
  /** The default varies with the seed, and often leaves the last subgroup partial. */
  readonly workgroupSize?: readonly [number, number, number];
}

/** Each invocation owns this many words of `output` and of `spare`. */
export const OWN_WORDS = 8;
export const INPUT_WORDS = 64;
export const COUNTER_OPS = ["add", "min", "max", "and", "or", "xor"] as const;

export type Globals = Record<
  "input" | "output" | "spare" | "counters" | "tile" | "tally" | "hash" | "table",
  Global
>;

export interface Target {
  readonly construct: Instruction;
  /** For a loop: what a `continue` passes, which always counts the iteration. */
  readonly next?: () => Value[];
}

/** What may be used at one point of a function. A region works on a copy. */
export interface Scope {
  values: Value[];
  /** To memory that is this invocation's alone. */
  pointers: Value[];
  targets: Target[];
  /** Absent where returning would skip a barrier. */
  leave: (() => void) | undefined;
  depth: number;
  /** How often this point may run in one call. */
  trips: number;
}

const NEEDS: Record<string, Feature> = {
  i8: "int8",
  u8: "int8",
  i16: "int16",
  u16: "int16",
  i64: "int64",
  u64: "int64",
  f16: "f16",
  f64: "f64",
};

export function supports(features: readonly Feature[] | undefined, { name }: ScalarType): boolean {
  return !features || !NEEDS[name] || features.includes(NEEDS[name]);
}

export class Context {
  readonly b = new Builder({ parameters: [], body: [] });
  readonly ints: ScalarType[];
  readonly floats: ScalarType[];
  /** Functions that are finished, with the statements that one call may run. */
  readonly callable = new Map<Func, number>();
  globals!: Globals;
  scope!: Scope;
  statementsLeft = 0;
  cost = 0;
  private structs = 0;

  constructor(
    readonly random: Random,
    readonly options: RandomOptions,
    readonly workgroupSize: readonly [number, number, number],
  ) {
    // A program with few types reuses more of its values.
    const chosen = Object.values(SCALARS).filter((type) => {
      return supports(options.features, type) && (type.bits === 32 || random.chance(0.4));
    });
    this.ints = chosen.filter((type) => type.family === "int");
    this.floats = options.floats === false ? [] : chosen.filter((type) => type.family === "float");
  }

  get invocations(): number {
    return this.workgroupSize.reduce((product, size) => product * size);
  }

  nested<T>(changes: Partial<Scope>, build: () => T): T {
    const outer = this.scope;
    const { values, pointers, depth } = outer;
    const copies = { values: [...values], pointers: [...pointers], depth: depth + 1 };
    this.scope = { ...outer, ...copies, ...changes };
    const result = build();
    this.scope = outer;
    return result;
  }

  scalarType(): ScalarType {
    return this.random.weighted([
      [6, () => this.random.pick(this.ints)],
      [this.floats.length > 0 && 2, () => this.random.pick(this.floats)],
      [1, () => bool],
    ]);
  }

  lanesType(): Type {
    const scalar = this.scalarType();
    return this.random.chance(0.25) ? vectorOf(scalar, this.random.between(2, 4)) : scalar;
  }

  anyType(depth = 2): Type {
    const { random } = this;
    const member = (index: number) => ({ name: `m${index}`, type: this.anyType(depth - 1) });
    return random.weighted<Type>([
      [5, () => this.lanesType()],
      [depth > 0 && 2, () => arrayOf(this.anyType(depth - 1), random.between(1, 4))],
      [depth > 0 && 1, () => structOf(`S${this.structs++}`, random.list(1, 3, member))],
    ]);
  }

  constant(type: Type): Constant {
    const { random } = this;
    if (type.kind !== "scalar") {
      if (type.kind === "vector" && random.chance(0.3)) {
        return compositeConstant(type, Array(type.length).fill(this.constant(type.element)));
      }
      const length = partCount(type);
      const parts = Array.from({ length }, (_, index) => this.constant(partType(type, index)));
      return compositeConstant(type, parts);
    }
    if (type.family === "bool") return constant(type, random.below(2));
    if (type.family === "int") return constant(type, random.integer(type));
    return constant(type, random.pick([0, 1, -1, 2, 0.5, 0.1, -1 / 3, 7.25, 2.5, -33.3]));
  }
}
