/** `print`, through the device's `printf`. */
import { HeddleError } from "../../ir/error.js";
import { f16, laneCount, laneType, type ScalarType } from "../../ir/types.js";
import { escapeFormat } from "../text/c-family/literals.js";
import { atom, call, conditional, type Expression, postfix } from "../text/expression.js";
import type { Context, CudaSpelling } from "./context.js";
import { halfToFloat } from "./half.js";
import { LANE_NAMES } from "./types.js";

/** Besides the format. */
const MOST_ARGUMENTS = 32;

/** With enough digits for a float to be read back. */
const FORMATS: Readonly<Record<string, string>> = {
  bool: "%s",
  u32: "%u",
  i64: "%lld",
  u64: "%llu",
  f16: "%.5g",
  f32: "%.9g",
  f64: "%.17g",
};

function argument(context: Context, type: ScalarType, value: Expression): Expression {
  if (type.family === "bool") return conditional(value, atom('"true"'), atom('"false"'));
  return type === f16 ? halfToFloat(context, value) : value;
}

export const spellPrint: CudaSpelling = (operands, { args, attributes, location }, context) => {
  const pieces = attributes.text!.map(escapeFormat);
  const values: Expression[] = [];
  const formats = args.map(({ type }, index) => {
    const [lane, operand] = [laneType(type), operands[index]!];
    const names = LANE_NAMES.slice(0, laneCount(type));
    const lanes =
      names.length === 1 ? [operand] : names.map((name) => postfix(operand, `.${name}`));
    values.push(...lanes.map((value) => argument(context, lane, value)));
    const format = lanes.map(() => FORMATS[lane.name] ?? "%d").join(", ");
    return format + pieces[index + 1];
  });
  if (values.length > MOST_ARGUMENTS) {
    const reason = `CUDA prints at most ${MOST_ARGUMENTS} numbers at once, not ${values.length}`;
    throw new HeddleError("unsupported", reason, { location, hint: "print several lines" });
  }
  return call("printf", atom(`"${pieces[0]}${formats.join("")}\\n"`), ...values);
};
