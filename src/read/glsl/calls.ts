/** Calls, to the source's own functions and to built-in ones, which overload one another. */

import { callFunction, type SourceFunction } from "../c/lower/functions.js";
import type { Operand } from "../c/lower/operands.js";
import type { ExpressionOf } from "../c/syntax.js";
import { invalid, unsupported } from "../common/errors.js";
import { spirvInstruction } from "./builtins/dot-products.js";
import { debugPrintf } from "./builtins/print.js";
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
  if (name === "debugPrintfEXT") return debugPrintf(front, nodes);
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
    const operand = front.operand(node);
    // glslang lets a built-in function read what is writeonly, and sources rely on it.
    const readable = meaning ? operand : { ...operand, writeOnly: false };
    if (mayChange([...own, ...rows], at)) return readable;
    return front.at(node.location, () => front.read(readable));
  });
  const types = args.map(({ type }) => type);
  const isOpen = ({ extensions }: BuiltIn): boolean =>
    !extensions || front.profile.hasAny(extensions);
  // The name of a function from an extension that is off belongs to the source.
  const instances = rows
    .filter((row) => !meaning || isOpen(row))
    .flatMap((row) => instancesOf(row, types));
  const chosen = chooseOverload(front.profile, name, [...own, ...instances], args);
  if (!chosen) throw meaning?.refusal ?? mismatch(name, own, args);
  if ("row" in chosen) return callBuiltIn(front, name, chosen, args);
  const opcode = front.instructions.get(chosen);
  if (opcode === undefined) return callFunction(front, chosen, args);
  const values = chosen.parameters.map(
    ({ type }, at) => front.convert(front.read(args[at]!), type).value,
  );
  return { type: chosen.result, value: spirvInstruction(front.b, opcode, values, chosen.result) };
}

function mayChange(overloads: readonly (SourceFunction | BuiltIn)[], at: number): boolean {
  return overloads.some(({ parameters }) => (parameters[at]?.direction ?? "in") !== "in");
}

function mismatch(name: string, own: readonly SourceFunction[], args: readonly Operand[]): Error {
  const known = own.slice(0, 8).map(({ parameters }) => describeCall(name, parameters));
  const hint = known.length > 0 ? `there is ${known.join(", ")}` : undefined;
  return invalid(`there is no function ${describeCall(name, args)}`, undefined, hint);
}
