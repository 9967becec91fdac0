/** What the spellings of ops may call on. */

import type { Type } from "../../ir/types.js";
import type { Definitions } from "../text/definitions.js";
import type { Spelling } from "../text/dialect.js";
import { call, type Expression } from "../text/expression.js";
import type { Bindings } from "./bindings.js";
import type { Types } from "./types.js";

export interface Context {
  readonly types: Types;
  readonly definitions: Definitions;
  readonly bindings: Bindings;
}

export type CudaSpelling = Spelling<Context>;

/** Defines a helper on first use. `signature` holds its name, and tells overloads apart. */
export function helper(context: Context, signature: string, ...body: string[]): string {
  const name = /([\w+\-*]+)\(/.exec(signature)![1]!;
  const template = /^template <.*?> /.exec(signature)?.[0] ?? "";
  const head = `${template.replace(/ $/, "\n")}__device__ inline ${signature.slice(template.length)}`;
  const define = (): string => [`${head} {`, ...body.map((line) => `  ${line}`), "}"].join("\n");
  return context.definitions.require(name, define, signature);
}

export function cast(context: Context, type: Type, value: Expression): Expression {
  return call(context.types.name(type), value);
}

/** C++ computes on narrow integers as `int`, so the result has to be cut back. */
export function narrowed(context: Context, type: Type, value: Expression): Expression {
  const narrow = type.kind === "scalar" && type.family === "int" && type.bits < 32;
  return narrow ? cast(context, type, value) : value;
}
