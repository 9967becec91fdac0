/** Calls, to the source's own functions and to built-in ones, which overload one another. */

import { callFunction, type SourceFunction } from "../c/lower/functions.js";
import { NOTHING, type Operand } from "../c/lower/operands.js";
import type { Expression, ExpressionOf } from "../c/syntax.js";
import { invalid, unsupported } from "../common/errors.js";
import { spirvInstruction } from "./builtins/integer.js";
import { type BuiltIn, callBuiltIn, instancesOf } from "./builtins/signature.js";
import { BUILT_INS } from "./builtins/table.js";
import { chooseOverload, describeCall } from "./conversions.js";
import { COOPERATIVE_CALLS } from "./cooperative.js";
import type { GlslFrontEnd } from "./front-end.js";

const OUT_OF_SCOPE =
  /^(image|texture|texel|coopMat|coopVec|rayQuery|subgroupPartition|clock|dFd|fwidth|createTensor|atomicCounter)|(AMD|NV)$/;

export function lowerCall(
  front: GlslFrontEnd,
  { name, args: nodes }: ExpressionOf<"call">,
): Operand {
  const meaning = front.lookUp(name);
  if (meaning && meaning.kind !== "functions") throw invalid(`"${name}" is not a function`);
  if (name === "debugPrintfEXT") return print(front, nodes);
  // Heddle never assumes that an index is uniform.
  if (name === "nonuniformEXT" && nodes.length === 1) return front.operand(nodes[0]!);
  const cooperative = meaning ? undefined : COOPERATIVE_CALLS.get(name);
  if (cooperative) return cooperative(front, nodes);
  const own = meaning?.overloads ?? [];
  const rows = BUILT_INS.get(name) ?? [];
  if (!meaning && rows.length === 0) {
    throw OUT_OF_SCOPE.test(name)
      ? unsupported(`${name}()`)
      : invalid(`there is no function "${name}"`);
  }
  const args = nodes.map((node, at) => {
    const mayChange = [...own, ...rows].some(
      ({ parameters }) => (parameters[at]?.direction ?? "in") !== "in",
    );
    const operand = front.operand(node);
    // glslang lets a built-in function read what is writeonly, and sources rely on it.
    const readable = meaning ? operand : { ...operand, writeOnly: false };
    return mayChange ? readable : front.at(node.location, () => front.read(readable));
  });
  const types = args.map(({ type }) => type);
  const isOpen = ({ extensions }: BuiltIn): boolean =>
    extensions?.some((e) => front.profile.has(e)) ?? true;
  // The name of a function from an extension that is off belongs to the source.
  const instances = rows
    .filter((row) => !meaning || isOpen(row))
    .flatMap((row) => instancesOf(row, types));
  const chosen = chooseOverload(front.profile, name, [...own, ...instances], types);
  if (!chosen) throw meaning?.refusal ?? mismatch(name, own, args);
  if ("row" in chosen) return callBuiltIn(front, name, chosen, args);
  const opcode = front.instructions.get(chosen);
  if (opcode === undefined) return callFunction(front, chosen, args);
  const values = args.map(
    (arg, at) => front.convert(front.read(arg), chosen.parameters[at]!.type).value,
  );
  return { type: chosen.result, value: spirvInstruction(front.b, opcode, values, chosen.result) };
}

function mismatch(name: string, own: readonly SourceFunction[], args: readonly Operand[]): Error {
  const known = own.slice(0, 8).map(({ parameters }) =>
    describeCall(
      name,
      parameters.map(({ type }) => type),
    ),
  );
  const hint = known.length > 0 ? `there is ${known.join(", ")}` : undefined;
  return invalid(
    `there is no function ${describeCall(
      name,
      args.map(({ type }) => type),
    )}`,
    undefined,
    hint,
  );
}

const CONVERSION = /%[-+ #0]*\d*(?:\.\d*)?(?:v[234])?(?:l?[diouxXaAeEfFgG]l?|%)/g;

function print(front: GlslFrontEnd, [format, ...nodes]: readonly Expression[]): Operand {
  if (format?.kind !== "string") throw invalid("debugPrintfEXT takes a string first");
  const text = [""];
  let end = 0;
  const line = format.value.replace(/\n$/, "");
  for (const { 0: conversion, index } of line.matchAll(CONVERSION)) {
    text.push(text.pop() + line.slice(end, index) + (conversion === "%%" ? "%" : ""));
    if (conversion !== "%%") text.push("");
    end = index + conversion.length;
  }
  text.push(text.pop() + line.slice(end));
  if (text.length !== nodes.length + 1) {
    throw invalid(`the format takes ${text.length - 1} values, not ${nodes.length}`);
  }
  front.b.emit(
    "print",
    nodes.map((node) => front.value(node).value),
    { text },
  );
  return NOTHING;
}
