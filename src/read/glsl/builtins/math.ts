/** The functions of floats, vectors and matrices. */
import { type Attributes, UNCHECKED } from "../../../ir/attributes.js";
import type { Builder } from "../../../ir/builder.js";
import type { Value } from "../../../ir/module.js";
import type { OpName } from "../../../ir/ops/table.js";
import { bool } from "../../../ir/types.js";
import { signedFraction } from "../../common/formulas.js";
import { lanewiseOp } from "../../common/lanes.js";
import {
  ANY,
  type BuiltIn,
  direct,
  FLOATS,
  fromExtension,
  type Generic,
  NARROW_FLOATS,
  NUMBERS,
  only,
  op,
  SIGNED,
  shaped,
  splatting,
  type Table,
  takes,
} from "./signature.js";

function either(
  generic: Generic,
  lists: readonly string[],
  name: OpName,
  attributes?: Attributes,
): BuiltIn[] {
  return lists.map((list) => takes(generic, list, splatting(name, attributes)));
}

function median(b: Builder, x: Value, y: Value, z: Value): Value {
  return b.max(b.min(x, y), b.min(b.max(x, y), z));
}

const MATRICES = shaped(FLOATS, "matrix");

export const MATH: Table = {
  ...direct(NARROW_FLOATS, "T", "radians degrees sin cos tan asin acos sinh cosh tanh"),
  ...direct(NARROW_FLOATS, "T", "asinh acosh atanh exp log exp2 log2"),
  ...direct(NARROW_FLOATS, "T, T", "pow"),
  atan: [takes(NARROW_FLOATS, "T", op("atan")), takes(NARROW_FLOATS, "T, T", op("atan2"))],
  ...direct(FLOATS, "T", "sqrt inversesqrt:rsqrt floor ceil trunc round roundEven:round fract"),
  ...direct(FLOATS, "T", "isnan:isNan isinf:isInf length normalize"),
  ...direct(FLOATS, "T, T", "distance dot cross reflect"),
  ...direct(FLOATS, "T, T, T", "fma faceforward:faceForward"),
  ...direct(FLOATS, "T, T, S", "refract"),
  ...direct(SIGNED, "T", "abs sign"),
  mod: either(FLOATS, ["T, T", "T, S"], "mod"),
  min: either(NUMBERS, ["T, T", "T, S"], "min", UNCHECKED),
  max: either(NUMBERS, ["T, T", "T, S"], "max", UNCHECKED),
  clamp: either(NUMBERS, ["T, T, T", "T, S, S"], "clamp", UNCHECKED),
  step: either(FLOATS, ["T, T", "S, T"], "step"),
  smoothstep: either(FLOATS, ["T, T, T", "S, S, T"], "smoothstep"),
  mix: [
    ...either(FLOATS, ["T, T, T", "T, T, S"], "mix"),
    takes(ANY, "T, T, B", (b, [x, y, chooser]) => b.select(chooser, y, x)),
  ],
  modf: takes(FLOATS, "T, out T", (b, [x]) => {
    const whole = b.op("trunc", [x]);
    return [signedFraction(b, x, whole), whole];
  }),
  frexp: takes(FLOATS, "T, out I", (b, [x]) => [
    b.op("frexpFraction", [x]),
    b.op("frexpExponent", [x]),
  ]),
  ldexp: takes(FLOATS, "T, I", op("ldexp")),

  ...direct(MATRICES, "T", "transpose determinant inverse"),
  matrixCompMult: takes(MATRICES, "T, T", (b, args) => lanewiseOp(b, "mul", args)),
  outerProduct: takes(shaped(FLOATS, "vector"), "T, V", op("outerProduct")),

  ...direct(
    shaped(NUMBERS, "vector"),
    "T, T",
    "lessThan:lt lessThanEqual:le greaterThan:gt greaterThanEqual:ge",
  ),
  ...direct(shaped(ANY, "vector"), "T, T", "equal:eq notEqual:ne"),
  ...direct(shaped(only(bool), "vector"), "T", "any all not"),

  ...fromExtension("GL_AMD_shader_trinary_minmax", {
    min3: takes(NUMBERS, "T, T, T", (b, [x, y, z]) => b.min(b.min(x, y), z)),
    max3: takes(NUMBERS, "T, T, T", (b, [x, y, z]) => b.max(b.max(x, y), z)),
    mid3: takes(NUMBERS, "T, T, T", (b, [x, y, z]) => median(b, x, y, z)),
  }),
  ...fromExtension("GL_EXT_expect_assume", {
    expectEXT: takes(ANY, "T, T", (_, [value]) => value),
    assumeEXT: takes(ANY, "bool", () => {}),
  }),
};
