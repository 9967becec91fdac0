/** Where OpenCL C puts things in memory. A vector is aligned to its size, and three lanes take four. */
import {
  alignUp,
  arrayOf,
  intType,
  leavesOf,
  scalarAlignment,
  structOf,
  type Type,
} from "../../ir/types.js";
import { type CRecord, type CType, type Field, irType, isRecord, isVector } from "../c/types.js";
import { invalid, unsupported } from "../common/errors.js";

export interface PlacedField extends Field {
  /** Attributes and pragmas can make it differ from the type's own. */
  readonly alignment: number;
}

const alignments = new WeakMap<CRecord, number>();

/** Packed structs that are held unpacked, which is right as long as nothing sees their bytes. */
const unpacked = new WeakSet<CType>();

/** Packed structs whose members lie right, but which are held with padding at the end. */
const padded = new WeakSet<CType>();

export function isPadded(type: CType): boolean {
  return padded.has(type);
}

const UNALIGNED = "packing that leaves a member unaligned";

/** For each use of a type that depends on where its bytes lie. */
export function checkLayout(type: CType): void {
  if (type.kind === "array") sizeOf(type.element);
  if (unpacked.has(type)) throw unsupported(UNALIGNED);
}

export function sizeOf(type: CType): number {
  checkLayout(type);
  if (padded.has(type)) throw unsupported(UNALIGNED);
  if (isVector(type) && type.length === 3) return 4 * type.element.size;
  if (type.kind === "array" && type.length === undefined) {
    throw invalid("the size of this array is not known");
  }
  // A pointer has a size even where its pointee has none yet.
  return type.kind === "pointer" ? 8 : irType(type).size;
}

export function alignmentOf(type: CType): number {
  if (type.kind === "array") return alignmentOf(type.element);
  return (isRecord(type) && alignments.get(type)) || sizeOf(type);
}

/** Gives a struct or union its members. `least` is the alignment that an attribute asks for. */
export function complete(record: CRecord, fields: readonly PlacedField[], least = 1): void {
  let [end, alignment] = [0, least];
  const members = fields.map((field) => {
    const offset = record.kind === "union" ? 0 : alignUp(end, field.alignment);
    end = Math.max(end, offset + sizeOf(field.type));
    alignment = Math.max(alignment, field.alignment);
    return { name: field.name, type: irType(field.type), offset };
  });
  const size = alignUp(end, alignment);
  const wholeSize = members.reduce((bytes, { type }) => alignUp(bytes, type.alignment), size);
  const isMisaligned = members.some(({ type, offset }) => offset % scalarAlignment(type) !== 0);
  if (record.kind === "union") {
    if (wholeSize !== size) throw unsupported(UNALIGNED);
    record.ir = structOf(record.name, [unionContents(members, size)], size);
  } else if (isMisaligned) {
    unpacked.add(record);
    const loose = members.map(({ name, type }) => ({ name, type }));
    record.ir = structOf(record.name, loose);
  } else {
    if (wholeSize !== size) padded.add(record);
    record.ir = structOf(record.name, members, wholeSize);
  }
  record.fields = fields;
  alignments.set(record, alignment);
}

/** A union is held as words, which its members reach through casts. */
function unionContents(
  members: readonly { type: Type }[],
  size: number,
): { name: string; type: Type } {
  const leaves = members.flatMap(({ type }) => [...leavesOf(type)]);
  if (leaves.some((leaf) => leaf.kind === "pointer")) throw unsupported("a pointer in a union");
  const widest = leaves.reduce((most, leaf) => Math.max(most, leaf.size), 1);
  const bytes = Math.min(4, widest);
  return { name: "words", type: arrayOf(intType(8 * bytes, false), size / bytes) };
}
