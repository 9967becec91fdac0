/** Interface blocks: buffers, push constants, and blocks of shared memory. */
import { NO_ATTRIBUTES } from "../../ir/attributes.js";
import { zeroOf } from "../../ir/constants.js";
import type { Global, Value } from "../../ir/module.js";
import {
  alignUp,
  arrayOf,
  bool,
  isSized,
  laneCount,
  laneType,
  pointerTo,
  type Space,
  structOf,
  type Type,
  u32,
  withLanes,
} from "../../ir/types.js";
import { fieldOf, type LValue } from "../c/lower/operands.js";
import {
  type Declaration,
  hasQualifier,
  type RecordSpecifier,
  type Specifiers,
} from "../c/syntax.js";
import { type CRecord, type CType, type Field, irType } from "../c/types.js";
import { invalid, unsupported } from "../common/errors.js";
import {
  aggregateAlignment,
  arrayFootprint,
  type Footprint,
  type Packing,
  vectorFootprint,
} from "../common/layout.js";
import { storedMatrix } from "../common/places.js";
import { closeType } from "./constructors.js";
import type { GlslFrontEnd } from "./front-end.js";
import { Layout, storageOf } from "./qualifiers.js";
import { lengthsOf, type Member, membersOf } from "./type-names.js";
import { COHERENT } from "./types.js";

export const PACKINGS = ["std140", "std430", "scalar"] as const;
export const MAJORS = ["row_major", "column_major"] as const;
const BLOCK_LAYOUT = [...PACKINGS, ...MAJORS, "set", "binding", "push_constant", "align"];
const MEMBER_LAYOUT = [...MAJORS, "offset", "align"];
const SPACES: Readonly<Record<string, Space>> = {
  buffer: "storage",
  uniform: "uniform",
  shared: "workgroup",
};

/** What `layout(...) buffer;` and its like have set. */
export interface BlockDefaults {
  readonly packing: Packing | undefined;
  readonly major: (typeof MAJORS)[number] | undefined;
}

interface Stored extends Footprint {
  readonly type: Type;
}

/** How a buffer holds each type under one set of rules. */
class Storage {
  private readonly known = [new Map<CType, Stored>(), new Map<CType, Stored>()];

  constructor(private readonly packing: Packing) {}

  of(type: CType, rowMajor: boolean): Stored {
    const known = this.known[Number(rowMajor)]!;
    if (!known.has(type)) known.set(type, this.compute(type, rowMajor));
    return known.get(type)!;
  }

  private compute(type: CType, rowMajor: boolean): Stored {
    const { packing } = this;
    if (type.kind === "array") {
      const element = this.of(type.element, rowMajor);
      const footprint = arrayFootprint(packing, element, type.length ?? 0);
      return { ...footprint, type: arrayOf(element.type, type.length, footprint.stride) };
    }
    if (type.kind === "matrix") {
      const { element, length } = storedMatrix(type, rowMajor);
      const footprint = arrayFootprint(packing, this.of(element, false), length);
      return { ...footprint, type: storedMatrix(type, rowMajor, footprint.stride) };
    }
    if (type.kind === "struct") {
      let [end, strictest] = [0, 1];
      const members = type.fields.map(({ name, type: fieldType }) => {
        const stored = this.of(fieldType, rowMajor);
        const offset = alignUp(end, stored.alignment);
        [end, strictest] = [offset + stored.size, Math.max(strictest, stored.alignment)];
        return { name, type: stored.type, offset };
      });
      const alignment = aggregateAlignment(packing, strictest);
      const size = packing === "scalar" ? end : alignUp(end, alignment);
      return { size, alignment, type: structOf(type.name, members) };
    }
    const ir = irType(type);
    const lane = laneType(ir) === bool ? u32 : laneType(ir);
    return { ...vectorFootprint(packing, lane.size, laneCount(ir)), type: withLanes(ir, lane) };
  }
}

function alignmentIn(layout: Layout): number | undefined {
  const align = layout.number("align");
  if (align === undefined || Number.isInteger(Math.log2(align))) return align;
  throw invalid(`"align" must be a power of two, not ${align}`);
}

function recordOf(
  front: GlslFrontEnd,
  name: string,
  members: readonly Member[],
  layout: Layout,
  defaults: BlockDefaults,
): CRecord {
  const packing = layout.oneOf(PACKINGS) ?? defaults.packing!;
  if (packing === "scalar") front.profile.require("scalar layout", ["GL_EXT_scalar_block_layout"]);
  const storage = new Storage(packing);
  const fields: Field[] = [];
  let end = 0;
  const placed = members.map((member) => {
    return front.at(member.location, () => {
      const own = new Layout(front, member.specifiers, MEMBER_LAYOUT);
      const rowMajor =
        (own.oneOf(MAJORS) ?? layout.oneOf(MAJORS) ?? defaults.major) === "row_major";
      const { type, size, alignment } = storage.of(member.type, rowMajor);
      if (!isSized(type) && member !== members.at(-1)) {
        throw unsupported("an array without a size before the end of a buffer");
      }
      const wanted = own.number("offset");
      if (wanted !== undefined && wanted % alignment !== 0) {
        throw invalid(`the offset of "${member.name}" must be a multiple of ${alignment}`);
      }
      const align = alignmentIn(own) ?? alignmentIn(layout) ?? 1;
      const offset = alignUp(wanted ?? end, Math.max(alignment, align));
      end = offset + size;
      const isReadOnly = hasQualifier(member.specifiers, "readonly");
      fields.push({
        name: member.name,
        type: member.type,
        rowMajor: rowMajor && holdsMatrix(member.type),
        readOnly: isReadOnly ? `"${member.name}" is readonly` : undefined,
        writeOnly: hasQualifier(member.specifiers, "writeonly"),
      });
      return { name: member.name, type, offset };
    });
  });
  return { kind: "block", name, fields, ir: structOf(name, placed) };
}

const matrixHolders = new WeakMap<CType, boolean>();

function holdsMatrix(type: CType): boolean {
  if (type.kind === "array") return holdsMatrix(type.element);
  if (type.kind !== "struct") return type.kind === "matrix";
  if (!matrixHolders.has(type))
    matrixHolders.set(
      type,
      type.fields.some((field) => holdsMatrix(field.type)),
    );
  return matrixHolders.get(type)!;
}

/** A qualifier may be on the block or on its members. */
function memoryQualifiers(
  block: Specifiers,
  members: readonly Member[],
): Pick<Global, "access" | "coherent" | "volatile" | "restrict"> {
  const has = (word: string, quantifier: "some" | "every"): true | undefined => {
    const onMembers = members[quantifier](({ specifiers }) => hasQualifier(specifiers, word));
    return hasQualifier(block, word) || onMembers || undefined;
  };
  const volatile = has("volatile", "some");
  const writable = has("writeonly", "every") ? "write" : "readWrite";
  return {
    access: has("readonly", "every") ? "read" : writable,
    coherent: volatile || COHERENT.some((word) => has(word, "some")) || undefined,
    volatile,
    restrict: has("restrict", "every"),
  };
}

export function declareBlock(
  front: GlslFrontEnd,
  declaration: Declaration,
  block: RecordSpecifier,
): void {
  const { specifiers, declarators } = declaration;
  const [instance, second] = declarators;
  const storage = storageOf(specifiers) ?? "";
  if (!Object.hasOwn(SPACES, storage)) throw invalid("a block must be uniform, buffer or shared");
  if (!front.scopes.isGlobal) throw invalid("a block cannot be declared inside a function");
  if (second) throw invalid("a block can have only one name", second.location);
  if (specifiers.attributes.some(({ name }) => name === "buffer_reference")) {
    throw unsupported("a buffer reference");
  }
  const layout = new Layout(front, specifiers, BLOCK_LAYOUT);
  const isPush = layout.oneOf(["push_constant"]) !== undefined;
  if (isPush && storage !== "uniform") throw invalid("push constants must be a uniform block");
  const space = isPush ? "push" : SPACES[storage]!;
  const members = membersOf(front, block);
  const given = isPush ? undefined : front.blockDefaults.get(storage);
  const packing = given?.packing ?? (space === "uniform" ? "std140" : "std430");
  const record = recordOf(front, block.name!, members, layout, { packing, major: given?.major });
  const lengths = instance ? lengthsOf(front, instance) : [];
  const isBound = space === "storage" || space === "uniform";
  if (lengths.length > (isBound ? 1 : 0))
    throw unsupported("this array of blocks", instance!.location);
  const type = closeType({ base: record, lengths });
  const { initializer } = instance ?? {};
  if (
    initializer &&
    (space !== "workgroup" || initializer.kind !== "list" || initializer.items.length > 0)
  ) {
    throw invalid("a block cannot have an initial value", initializer.location);
  }
  const global: Global = {
    kind: "global",
    type: pointerTo(space, irType(type)),
    name: instance?.name ?? block.name!,
    access: storage === "uniform" ? "read" : "readWrite",
    binding: isBound
      ? { set: layout.number("set") ?? 0, binding: layout.number("binding") ?? 0 }
      : undefined,
    initializer: initializer && zeroOf(irType(type)),
    location: block.location,
    ...(space === "storage" && memoryQualifiers(specifiers, members)),
  };
  front.globals.push(global);
  if (isBound && layout.number("binding") === undefined) front.unbound.push(global);
  const pointer = space === "workgroup" ? overlay(front, global) : (): Value => global;
  const why = storage === "uniform" ? "is uniform" : "is readonly";
  const whole = (): LValue => ({
    type,
    place: { pointer: pointer() },
    readOnly: global.access === "read" ? `"${global.name}" ${why}` : undefined,
    writeOnly: hasQualifier(specifiers, "writeonly"),
  });
  if (instance) front.bind(instance.name!, { kind: "computed", get: whole });
  for (const [index, { name, location }] of instance ? [] : members.entries()) {
    front.at(location, () =>
      front.bind(name, { kind: "computed", get: () => fieldOf(front.b, whole(), index) }),
    );
  }
}

/** All blocks of shared memory start at the same byte, so several are views of one array. */
function overlay(front: GlslFrontEnd, block: Global): () => Value {
  if (front.sharedBlockCount === 1) return () => block;
  front.sharedBytes ??= { ...block };
  const bytes = front.sharedBytes;
  const words = arrayOf(
    u32,
    Math.ceil(Math.max(bytes.type.pointee.size, block.type.pointee.size) / 4),
  );
  const initializer = (bytes.initializer ?? block.initializer) && zeroOf(words);
  Object.assign(bytes, { type: pointerTo("workgroup", words), initializer });
  return () => front.b.op("pointer.cast", [bytes], NO_ATTRIBUTES, block.type);
}
