/** Variables and constants that are in no block. */
import { isConstant } from "../../ir/constants.js";
import { isSized } from "../../ir/types.js";
import type { Operand, RValue } from "../c/lower/operands.js";
import type { Declarator, Specifiers } from "../c/syntax.js";
import { type CType, irType } from "../c/types.js";
import { invalid, unsupported } from "../common/errors.js";
import { closeType, initialValue, isEmptyList } from "./constructors.js";
import type { GlslFrontEnd } from "./front-end.js";
import { Layout, storageOf } from "./qualifiers.js";
import { lengthsOf } from "./type-names.js";

export function declareVariable(
  front: GlslFrontEnd,
  specifiers: Specifiers,
  declarator: Declarator,
  base: CType,
): void {
  const name = declarator.name!;
  const storage = storageOf(specifiers);
  const { isGlobal } = front.scopes;
  if (storage === "uniform" || storage === "buffer") {
    throw invalid(`a ${storage} variable must be in a block`);
  }
  if (storage && storage !== "const" && !(isGlobal && storage === "shared")) {
    throw invalid(`this variable cannot be "${storage}"`);
  }
  const open = { base, lengths: lengthsOf(front, declarator) };
  const { initializer: node } = declarator;
  if (!node && storage === "const") throw invalid(`the constant "${name}" needs a value`);
  if (node && storage === "shared" && !isEmptyList(node)) {
    throw invalid("a shared variable cannot have an initial value", node.location);
  }
  const initial = node && initialValue(front, open, node);
  const type = initial?.type ?? closeType(open);
  if (!isSized(irType(type))) {
    throw unsupported("an array that is sized by its uses", undefined, `give "${name}" a size`);
  }
  const allowed = isGlobal && storage === "const" ? ["constant_id"] : [];
  const specId = new Layout(front, specifiers, allowed).number("constant_id");
  const readOnly = storage === "const" ? `"${name}" is const` : undefined;
  let operand: Operand;
  if (specId !== undefined) operand = specConstant(front, name, specId, initial!);
  else if (readOnly && front.specs.current(initial!.value)) operand = initial!;
  else if (!isGlobal) operand = front.variable(type, initial?.value, name);
  else operand = globalVariable(front, name, type, storage === "shared", initial);
  front.bind(name, { kind: "operand", operand: { ...operand, readOnly } });
}

function specConstant(front: GlslFrontEnd, name: string, specId: number, initial: RValue): RValue {
  const value = front.specs.freeze(initial.value);
  if (value?.kind !== "scalar") {
    throw invalid("a spec constant must be a scalar with a constant value");
  }
  const override = front.specConstants.declare({ specId, name, default: value });
  return { type: initial.type, value: override };
}

function globalVariable(
  front: GlslFrontEnd,
  name: string,
  type: CType,
  isShared: boolean,
  initial: RValue | undefined,
): Operand {
  const initializer = initial && isConstant(initial.value) ? initial.value : undefined;
  const space = isShared ? "workgroup" : "private";
  const global = front.global(space, irType(type), { name, initializer });
  if (initial && !initializer) front.b.store(global, initial.value);
  return { type, place: { pointer: global } };
}
