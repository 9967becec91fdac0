/** A tag is a u32 that says which root a pointer points into, and which of an array of buffers. */

import type { Builder } from "../../../ir/builder.js";
import { constant } from "../../../ir/constants.js";
import { HeddleError } from "../../../ir/error.js";
import type { Global, Instruction, Local, Value } from "../../../ir/module.js";
import { type BuffersType, pointeeOf, u32 } from "../../../ir/types.js";
import { clampIndex, toWord } from "../indices.js";
import type { Root } from "./points-to.js";

/** The root's id takes this many bits, and the buffer's index those above them. */
const ID_BITS = 16;

export function isBuffers({ declarations: [first] }: Root): boolean {
  return first !== undefined && pointeeOf(first.type).kind === "buffers";
}

export function tagOf(root: Root): Value {
  if (root.id >= 2 ** ID_BITS) {
    const reason = `a kernel with variable pointers may have at most ${2 ** ID_BITS - 1} variables`;
    const [first] = root.declarations as [Global | Local];
    throw new HeddleError("limit", reason, {
      location: first.kind === "local" ? first.definition?.location : first.location,
    });
  }
  return constant(u32, root.id);
}

/** The tag after `step`, an `element` of an array of buffers. */
export function withBuffer(b: Builder, tag: Value, step: Instruction, index: Value): Value {
  const { args, attributes } = step;
  const { length = 2 ** (32 - ID_BITS) } = pointeeOf(args[0]!.type) as BuffersType;
  const inside = attributes.unchecked ? toWord(b, index) : clampIndex(b, index, length - 1);
  return b.or(tag, b.shl(inside, ID_BITS));
}

export function rootIdIn(b: Builder, tag: Value): Value {
  return b.and(tag, 2 ** ID_BITS - 1);
}

export function bufferIn(b: Builder, tag: Value): Value {
  return b.shr(tag, ID_BITS);
}
