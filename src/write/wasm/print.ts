/** `print`, which hands each active lane's operands to the host. */

import type { Instruction } from "../../ir/module.js";
import type { ScalarName } from "../../ir/types.js";
import type { ImportedFunction } from "./binary.js";
import { access, int } from "./code.js";
import { type Gang, scalarClass } from "./gang.js";
import { components } from "./leaves.js";
import type { Values } from "./values.js";

/**
 * A `print` calls `host.print(format, address, bytes)`. At the address lie 8 bytes for each scalar,
 * which start with it as a gang holds it.
 */
export interface PrintFormat {
  readonly text: readonly string[];
  /** The types of each operand's components. */
  readonly operands: readonly (readonly ScalarName[])[];
}

const HOST_PRINT: ImportedFunction = {
  from: "host",
  name: "print",
  parameters: ["i32", "i32", "i32"],
  results: [],
};

/** Adds its format to `formats`. */
export function print(
  gang: Gang,
  values: Values,
  formats: PrintFormat[],
  { args, attributes }: Instruction,
): void {
  const operands = args.map((arg) => components(gang, arg.type, values.get(arg)));
  const types = operands.map((leaves) => leaves.map(({ type }) => type.name));
  const format = formats.push({ text: attributes.text!, operands: types }) - 1;
  const bytes = operands.flat().length * 8;
  const offset = gang.frame.reserve(bytes);
  gang.eachLane(operands.flat(), undefined, (lanes) => {
    for (const [at, { type, parts }] of lanes.entries()) {
      gang.emit(access(`${scalarClass(type)}.store`, offset + at * 8, gang.frame.base, parts));
    }
    gang.emit(gang.call(HOST_PRINT, [int(format), gang.frame.address(offset), int(bytes)]));
    return undefined;
  });
}
