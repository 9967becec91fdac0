/** Variables, constants, functions, and the declarations that only set something. */
import { isConstant, scalarConstant } from "../../ir/constants.js";
import type { HeddleError } from "../../ir/error.js";
import type { Global } from "../../ir/module.js";
import { isSized, pointerTo, u32 } from "../../ir/types.js";
import { declareFunction, defineFunction, type Parameter } from "../c/lower/functions.js";
import type { Operand, RValue } from "../c/lower/operands.js";
import {
  type Attribute,
  type Declaration,
  type Declarator,
  hasQualifier,
  parametersOf,
  type Specifiers,
  type Statement,
  statementsIn,
  type TypeName,
} from "../c/syntax.js";
import { type CType, irType, VOID } from "../c/types.js";
import { invalid, unsupported } from "../common/errors.js";
import { declareBlock, MAJORS, PACKINGS } from "./blocks.js";
import { closeType, initialValue } from "./constructors.js";
import type { GlslFrontEnd } from "./front-end.js";
import { Layout, storageOf } from "./qualifiers.js";
import { baseTypeOf, lengthsOf, openTypeOf } from "./type-names.js";

export function declare(front: GlslFrontEnd, declaration: Declaration): void {
  const { specifiers, declarators } = declaration;
  if (hasQualifier(specifiers, "precision")) return;
  if (!specifiers.type && declarators.length === 0) {
    applySetting(front, specifiers);
    return;
  }
  const storage = storageOf(specifiers);
  if (front.scopes.isGlobal && (storage === "in" || storage === "out")) {
    throw unsupported(
      `a graphics stage's "${storage}" variable`,
      undefined,
      "Heddle reads compute shaders",
    );
  }
  if (!front.scopes.isGlobal) {
    declareNames(front, declaration);
    return;
  }
  const refusal = front.refusalOf(() => declareNames(front, declaration));
  if (refusal) deferRefusal(front, declaration, refusal);
}

function declareNames(front: GlslFrontEnd, declaration: Declaration): void {
  const { specifiers, declarators, location } = declaration;
  if (specifiers.type?.kind === "block") {
    declareBlock(front, declaration, specifiers.type);
  } else if (specifiers.type) {
    const base = baseTypeOf(front, specifiers);
    for (const declarator of declarators) {
      front.at(declarator.location, () => {
        if (declarator.name!.startsWith("gl_"))
          throw invalid('names that start with "gl_" are reserved');
        if (parametersOf(declarator)) declareSubroutine(front, declaration, declarator, base);
        else declareVariable(front, specifiers, declarator, base);
      });
    }
  } else if (hasQualifier(specifiers, "buffer")) {
    throw unsupported("a buffer reference", location);
  } else if (declarators.some(({ initializer }) => initializer)) {
    throw invalid("this declaration needs a type");
  } else {
    // As in `precise x;`.
    for (const { name, location } of declarators)
      front.operand({ kind: "name", name: name!, location });
  }
}

/** Leaves the error for any code that uses what the declaration names. */
function deferRefusal(
  front: GlslFrontEnd,
  { specifiers, declarators }: Declaration,
  error: HeddleError,
): void {
  const { type } = specifiers;
  const record = type?.kind === "struct" || type?.kind === "block" ? type : undefined;
  const bare = record?.kind === "block" && declarators.length === 0 ? record.members! : [];
  const isReference = specifiers.attributes.some(({ name }) => name === "buffer_reference");
  const members = isReference ? [] : bare.flatMap((member) => member.declarators);
  if (record?.name && (isReference || record.kind === "struct")) {
    front.scopes.set(record.name, { kind: "refused", error });
  }
  for (const declarator of [...declarators, ...members]) {
    const earlier = front.scopes.get(declarator.name!);
    const overloads = earlier?.kind === "functions" ? earlier.overloads : [];
    if (!parametersOf(declarator)) front.scopes.set(declarator.name!, { kind: "refused", error });
    else front.scopes.set(declarator.name!, { kind: "functions", overloads, refusal: error });
  }
}

const AXES = ["local_size_x", "local_size_y", "local_size_z"];

/** SPIR-V's execution modes that ask for nothing beyond what the IR means anyway. */
const HARMLESS_MODES = new Set([4421n, 4459n, 4460n, 4461n, 4462n, 6023n]);

function applySetting(front: GlslFrontEnd, specifiers: Specifiers): void {
  const storage = storageOf(specifiers);
  const [first] = specifiers.attributes;
  if (!front.scopes.isGlobal) throw invalid("this cannot stand inside a function");
  if (first?.name === "spirv_execution_mode") {
    const node = first.args.find(({ kind }) => kind !== "assign");
    const mode = node && front.integer(node, "an execution mode");
    if (!mode || !HARMLESS_MODES.has(mode)) throw unsupported(`the execution mode ${mode}`);
  } else if (storage === "in") {
    setWorkgroupSize(
      front,
      new Layout(
        front,
        specifiers,
        AXES.flatMap((axis) => [axis, `${axis}_id`]),
      ),
    );
  } else if (storage === "uniform" || storage === "buffer" || storage === "shared") {
    const layout = new Layout(front, specifiers, [...PACKINGS, ...MAJORS]);
    const earlier = front.blockDefaults.get(storage);
    const packing = layout.oneOf(PACKINGS) ?? earlier?.packing;
    front.blockDefaults.set(storage, { packing, major: layout.oneOf(MAJORS) ?? earlier?.major });
  } else {
    throw invalid("this declares nothing");
  }
}

function setWorkgroupSize(front: GlslFrontEnd, layout: Layout): void {
  for (const [index, name] of AXES.entries()) {
    const axis = front.axes[index]!;
    const size = layout.number(name) ?? axis.declared;
    if (size === 0) throw invalid(`"${name}" must be at least 1`);
    if (size !== (axis.declared ?? size)) throw invalid(`"${name}" is already ${axis.declared}`);
    const specId = layout.number(`${name}_id`) ?? axis.specId;
    const initial = scalarConstant(u32, size ?? 1);
    const value = Number(
      (specId === undefined ? initial : front.specConstants.size(specId, initial)).value,
    );
    if (front.usedWorkgroupSize && value !== axis.value) {
      throw invalid("the workgroup size must be declared before gl_WorkGroupSize is used");
    }
    front.axes[index] = { declared: size, specId, value };
  }
}

function declareVariable(
  front: GlslFrontEnd,
  specifiers: Specifiers,
  declarator: Declarator,
  base: CType,
): void {
  const name = declarator.name!;
  const storage = storageOf(specifiers);
  const { isGlobal } = front.scopes;
  if (storage === "uniform" || storage === "buffer")
    throw invalid(`a ${storage} variable must be in a block`);
  if (storage && storage !== "const" && !(isGlobal && storage === "shared")) {
    throw invalid(`this variable cannot be "${storage}"`);
  }
  const open = { base, lengths: lengthsOf(front, declarator) };
  const { initializer: node } = declarator;
  if (!node && storage === "const") throw invalid(`the constant "${name}" needs a value`);
  if (node && storage === "shared" && (node.kind !== "list" || node.items.length > 0)) {
    throw invalid("a shared variable cannot have an initial value", node.location);
  }
  const initial = node && initialValue(front, open, node);
  const type = initial?.type ?? closeType(open);
  if (!isSized(irType(type)))
    throw unsupported("an array that is sized by its uses", undefined, `give "${name}" a size`);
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
  if (value?.kind !== "scalar")
    throw invalid("a spec constant must be a scalar with a constant value");
  return {
    type: initial.type,
    value: front.specConstants.declare({ specId, name, default: value }),
  };
}

function globalVariable(
  front: GlslFrontEnd,
  name: string,
  type: CType,
  isShared: boolean,
  initial: RValue | undefined,
): Operand {
  const initializer = initial && isConstant(initial.value) ? initial.value : undefined;
  const global: Global = {
    kind: "global",
    type: pointerTo(isShared ? "workgroup" : "private", irType(type)),
    name,
    access: "readWrite",
    initializer,
    location: front.b.location,
  };
  front.globals.push(global);
  if (initial && !initializer) front.b.store(global, initial.value);
  return { type, place: { pointer: global } };
}

function sized(type: CType): CType {
  if (type.kind === "array" && type.length === undefined) throw invalid("this array needs a size");
  return type;
}

function parameterOf(front: GlslFrontEnd, node: TypeName): Parameter {
  const { specifiers, declarator, location } = node;
  const has = (word: string): boolean => hasQualifier(specifiers, word);
  const direction = has("inout") || (has("in") && has("out")) ? "inout" : has("out") ? "out" : "in";
  return front.at(location, () => {
    const type = sized(closeType(openTypeOf(front, node)));
    const stray = ["uniform", "buffer", "shared", ...(direction === "in" ? [] : ["const"])].find(
      has,
    );
    if (stray) throw invalid(`this parameter cannot be "${stray}"`);
    return { name: declarator.name, type, direction, isConst: has("const"), location };
  });
}

function declareSubroutine(
  front: GlslFrontEnd,
  { specifiers, body }: Declaration,
  declarator: Declarator,
  base: CType,
): void {
  const signature = {
    name: declarator.name!,
    parameters: parametersOf(declarator)!.map((parameter) => parameterOf(front, parameter)),
    result: sized(closeType({ base, lengths: lengthsOf(front, declarator) })),
    location: declarator.location,
  };
  const declared = body
    ? defineFunction(front, signature, body)
    : declareFunction(front, signature);
  if (body) front.defined.push(declared.func);
  if (body && signature.result !== VOID && !body.some(mentionsReturn)) {
    throw invalid(`"${signature.name}" never returns a value`);
  }
  const instruction = specifiers.attributes.find(({ name }) => name === "spirv_instruction");
  if (instruction) front.instructions.set(declared, opcodeOf(front, instruction));
}

function mentionsReturn(statement: Statement): boolean {
  return statement.kind === "return" || statementsIn(statement).some(mentionsReturn);
}

function opcodeOf(front: GlslFrontEnd, { args }: Attribute): number {
  const items = args.filter((arg) => arg.kind === "assign");
  const item = (name: string): (typeof items)[number] | undefined => {
    return items.find(({ target }) => target.kind === "name" && target.name === name);
  };
  const id = item("id");
  if (!id) throw invalid("spirv_instruction needs an id");
  if (item("set")) throw unsupported("a spirv_instruction from an extended set");
  return Number(front.integer(id.value, "the id"));
}
