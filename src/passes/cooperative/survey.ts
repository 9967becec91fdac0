/** What a module asks of cooperative matrices. */

import { HeddleError } from "../../ir/error.js";
import { allFunctions, type Instruction, invocationCount, type Module } from "../../ir/module.js";
import { walk } from "../../ir/rewrite.js";
import { type CooperativeType, leavesOf, memoizeByType, type Type } from "../../ir/types.js";
import { isMatrixAccess } from "../lower/pointers.js";

const matricesIn: (type: Type) => readonly CooperativeType[] = memoizeByType((type) => {
  return [...leavesOf(type)].flatMap((leaf) => {
    if (leaf.kind === "pointer") return matricesIn(leaf.pointee);
    return leaf.kind === "cooperative" ? [leaf] : [];
  });
});

export type Product = readonly [a: CooperativeType, b: CooperativeType, sum: CooperativeType];

export interface Survey {
  readonly first: Instruction;
  readonly types: readonly CooperativeType[];
  readonly products: readonly Product[];
  readonly accesses: readonly Instruction[];
}

/** Undefined for a module that has none. */
export function surveyMatrices(module: Module): Survey | undefined {
  const types = new Set<CooperativeType>();
  const products: Product[] = [];
  const accesses: Instruction[] = [];
  let first: Instruction | undefined;
  for (const { region } of allFunctions(module)) {
    walk(region, (instruction) => {
      const { op, args, results } = instruction;
      const note = ({ type }: { type: Type }): void => {
        if (type.depth === 0) return;
        for (const matrix of matricesIn(type)) {
          types.add(matrix);
          first ??= instruction;
        }
      };
      args.forEach(note);
      results.forEach(note);
      if (isMatrixAccess(instruction)) accesses.push(instruction);
      if (op === "cooperative.multiplyAdd") products.push(productOf(instruction));
    });
  }
  return first && { first, types: [...types], products, accesses };
}

export function productOf({ args }: Instruction): Product {
  return args.map(({ type }) => type) as unknown as Product;
}

export function checkFullSubgroups(module: Module, { first }: Survey, size: number): void {
  const count = invocationCount(module);
  if (count % size === 0) return;
  const reason = `cooperative matrices need full subgroups, and a workgroup of ${count} does not divide into subgroups of ${size}`;
  const hint = "change the workgroup size or the subgroup size";
  throw new HeddleError("unsupported", reason, { location: first.location, hint });
}
