/**
 * The IR's types. They are interned, so `===` compares them, and every one carries its layout in
 * bytes: two arrays that differ only in stride are different types. The constructors throw errors
 * without a location; readers add theirs with `locateErrors`.
 */
import { InvalidIr } from "./invalid.js";
import { checkLimit } from "./limits.js";

interface TypeBase {
  readonly id: number;
  /** In bytes. A runtime-sized array counts as empty. */
  readonly size: number;
  /** What a natural layout aligns it to. An explicit layout may place it less strictly. */
  readonly alignment: number;
  /** 0 for a scalar, and one more than its deepest part for any other type. */
  readonly depth: number;
}

export type ScalarName = "bool" | `${"i" | "u"}${8 | 16 | 32 | 64}` | `f${16 | 32 | 64}`;

/** A bool takes 4 bytes, and may be stored only in private and workgroup memory. */
export interface ScalarType extends TypeBase {
  readonly kind: "scalar";
  readonly name: ScalarName;
  readonly family: "bool" | "int" | "float";
  readonly bits: number;
  readonly signed: boolean;
}

/** Two to four scalars, packed: a `vec3<f32>` takes 12 bytes. */
export interface VectorType extends TypeBase {
  readonly kind: "vector";
  readonly element: ScalarType;
  readonly length: number;
  readonly stride: number;
}

/**
 * `length` columns. It is indexed, built and taken apart exactly as an array of them. There is no
 * row-major form: a reader stores the transposed type and transposes on the way in and out.
 */
export interface MatrixType extends TypeBase {
  readonly kind: "matrix";
  readonly element: VectorType;
  readonly length: number;
  readonly stride: number;
}

/** With no `length` it fills the rest of a storage buffer, and is never a value. */
export interface ArrayType extends TypeBase {
  readonly kind: "array";
  readonly element: Type;
  readonly length: number | undefined;
  readonly stride: number;
}

export interface Member {
  /** May be empty. */
  readonly name: string;
  readonly type: Type;
  readonly offset: number;
}

/** Members never overlap, but need not lie in order. Nothing ever writes the padding. */
export interface StructType extends TypeBase {
  readonly kind: "struct";
  readonly name: string;
  readonly members: readonly Member[];
}

/** An array of separate buffers, only ever a global's type. With no `length` the launch decides. */
export interface BuffersType extends TypeBase {
  readonly kind: "buffers";
  readonly element: Type;
  readonly length: number | undefined;
}

/** `private` is an invocation's own memory: its `variable`s, and globals with one copy for each. */
export const SPACES = ["private", "workgroup", "storage", "uniform", "push"] as const;
export type Space = (typeof SPACES)[number];

/** Pointers may be stored only in private memory, where one takes 8 bytes. */
export interface PointerType extends TypeBase {
  readonly kind: "pointer";
  readonly space: Space;
  readonly pointee: Type;
}

/** A matrix's place in `a * b + accumulator`, in the order of SPIR-V's numbers for it. */
export const ROLES = ["a", "b", "accumulator"] as const;
export type Role = (typeof ROLES)[number];

/**
 * A matrix that the lanes of a subgroup hold between them, in a way that only the target knows. It
 * has no parts, and may be stored only in private memory, where its size stands for nothing.
 */
export interface CooperativeType extends TypeBase {
  readonly kind: "cooperative";
  readonly component: ScalarType;
  readonly rows: number;
  readonly columns: number;
  readonly role: Role;
}

export type IndexedType = VectorType | MatrixType | ArrayType;
export type LeafType = ScalarType | PointerType | CooperativeType;
export type Type = LeafType | IndexedType | StructType | BuffersType;

const interned = new Map<string, Type>();

function intern<T extends Type>(key: string, create: (id: number) => T): T {
  const known = interned.get(key);
  if (known) return known as T;
  const type = create(interned.size);
  checkLimit("typeDepth", type.depth);
  checkLimit("typeBytes", type.size);
  interned.set(key, type);
  return type;
}

function scalar(name: ScalarName, family: ScalarType["family"], bits: number): ScalarType {
  const size = family === "bool" ? 4 : bits / 8;
  const signed = family === "float" || name.startsWith("i");
  return intern<ScalarType>(name, (id) => {
    return { kind: "scalar", id, size, alignment: size, depth: 0, name, family, bits, signed };
  });
}

export const bool = scalar("bool", "bool", 1);
export const i8 = scalar("i8", "int", 8);
export const u8 = scalar("u8", "int", 8);
export const i16 = scalar("i16", "int", 16);
export const u16 = scalar("u16", "int", 16);
export const i32 = scalar("i32", "int", 32);
export const u32 = scalar("u32", "int", 32);
export const i64 = scalar("i64", "int", 64);
export const u64 = scalar("u64", "int", 64);
export const f16 = scalar("f16", "float", 16);
export const f32 = scalar("f32", "float", 32);
export const f64 = scalar("f64", "float", 64);

export const SCALARS: Readonly<Record<ScalarName, ScalarType>> = {
  bool,
  i8,
  u8,
  i16,
  u16,
  i32,
  u32,
  i64,
  u64,
  f16,
  f32,
  f64,
};

export function scalarNamed(name: string): ScalarType | undefined {
  return Object.hasOwn(SCALARS, name) ? SCALARS[name as ScalarName] : undefined;
}

export function intType(bits: number, signed: boolean): ScalarType {
  const type = scalarNamed(`${signed ? "i" : "u"}${bits}`);
  if (!type) throw new InvalidIr(`an integer cannot have ${bits} bits`);
  return type;
}

export function floatType(bits: number): ScalarType {
  const type = scalarNamed(`f${bits}`);
  if (!type) throw new InvalidIr(`a float cannot have ${bits} bits`);
  return type;
}

export function alignUp(offset: number, alignment: number): number {
  return Math.ceil(offset / alignment) * alignment;
}

/** The distance between elements in a natural layout, which is that of std430 and of WGSL. */
export function naturalStride(element: Type): number {
  return alignUp(element.size, element.alignment);
}

export function vectorOf(element: Type, length: number): VectorType {
  return intern<VectorType>(`v${element.id},${length}`, (id) => {
    if (element.kind !== "scalar" || ![2, 3, 4].includes(length)) {
      throw new InvalidIr(`a vector holds 2 to 4 scalars, not ${length} of ${typeName(element)}`);
    }
    const stride = element.size;
    const alignment = stride * (length === 2 ? 2 : 4);
    const size = stride * length;
    return { kind: "vector", id, size, alignment, depth: 1, element, length, stride };
  });
}

export function matrixOf(column: Type, length: number, stride = naturalStride(column)): MatrixType {
  return intern<MatrixType>(`m${column.id},${length},${stride}`, (id) => {
    if (column.kind !== "vector" || !isFloat(column) || ![2, 3, 4].includes(length)) {
      const found = `${length} of ${typeName(column)}`;
      throw new InvalidIr(`a matrix holds 2 to 4 vectors of floats, not ${found}`);
    }
    checkStride(column, stride);
    const { alignment } = column;
    const size = stride * length;
    return { kind: "matrix", id, size, alignment, depth: 2, element: column, length, stride };
  });
}

export function arrayOf(
  element: Type,
  length: number | undefined,
  stride = naturalStride(element),
): ArrayType {
  return intern<ArrayType>(`a${element.id},${length},${stride}`, (id) => {
    checkLength(length);
    if (!isSized(element)) throw new InvalidIr(`an array cannot hold ${typeName(element)}`);
    checkStride(element, stride);
    const { alignment } = element;
    const size = stride * (length ?? 0);
    const depth = element.depth + 1;
    return { kind: "array", id, size, alignment, depth, element, length, stride };
  });
}

export function buffersOf(element: Type, length: number | undefined): BuffersType {
  return intern<BuffersType>(`b${element.id},${length}`, (id) => {
    checkLength(length);
    if (element.kind === "buffers") throw new InvalidIr("arrays of buffers cannot be nested");
    const depth = element.depth + 1;
    return { kind: "buffers", id, size: 0, alignment: 1, depth, element, length };
  });
}

const MOST_COOPERATIVE_LINES = 128;

export function cooperativeOf(
  component: Type,
  rows: number,
  columns: number,
  role: Role,
): CooperativeType {
  return intern<CooperativeType>(`c${component.id},${rows},${columns},${role}`, (id) => {
    if (component.kind !== "scalar" || component === bool) {
      throw new InvalidIr(`a cooperative matrix holds numbers, not ${typeName(component)}`);
    }
    const fits = (n: number): boolean =>
      Number.isInteger(n) && n > 0 && n <= MOST_COOPERATIVE_LINES;
    if (!fits(rows) || !fits(columns)) {
      const range = `1 to ${MOST_COOPERATIVE_LINES} rows and columns`;
      throw new InvalidIr(`a cooperative matrix has ${range}, not ${rows} x ${columns}`);
    }
    const { size, alignment } = component;
    return { kind: "cooperative", id, size, alignment, depth: 1, component, rows, columns, role };
  });
}

/** Every step of an access path asks for one, so they are found without building a key. */
const pointersTo = memoizeByType(() => new Map<Space, PointerType>());

export function pointerTo(space: Space, pointee: Type): PointerType {
  const known = pointersTo(pointee).get(space);
  if (known) return known;
  const pointer = intern<PointerType>(space + pointee.id, (id) => {
    return { kind: "pointer", id, size: 8, alignment: 8, depth: pointee.depth + 1, space, pointee };
  });
  pointersTo(pointee).set(space, pointer);
  return pointer;
}

/**
 * Members without an offset follow the one before at their natural alignment. The size defaults to
 * the end of the last member, which is rounded up only if no member has an explicit offset.
 */
export function structOf(
  name: string,
  declared: readonly { name: string; type: Type; offset?: number | undefined }[],
  explicitSize?: number,
): StructType {
  let [next, end, alignment, depth] = [0, 0, 1, 1];
  const members = declared.map(({ name, type, offset = alignUp(next, type.alignment) }): Member => {
    next = offset + type.size;
    end = Math.max(end, offset + extent(type));
    alignment = Math.max(alignment, type.alignment);
    depth = Math.max(depth, type.depth + 1);
    return { name, type, offset };
  });
  const natural = declared.every((member) => member.offset === undefined);
  const sized = members.every((member) => isSized(member.type));
  const size = explicitSize ?? (natural && sized ? alignUp(next, alignment) : end);
  const key = JSON.stringify([name, size, members.map((m) => [m.name, m.type.id, m.offset])]);
  return intern<StructType>(key, (id) => {
    checkMembers(name, members, size);
    return { kind: "struct", id, size, alignment, depth, name, members };
  });
}

function checkLength(length: number | undefined): void {
  if (length === undefined || (Number.isInteger(length) && length >= 1)) return;
  throw new InvalidIr(`an array's length must be at least 1, not ${length}`);
}

function checkStride(element: Type, stride: number): void {
  if (stride >= extent(element) && stride % scalarAlignment(element) === 0) return;
  throw new InvalidIr(`a stride of ${stride} bytes does not suit ${typeName(element)}`);
}

function checkMembers(name: string, members: readonly Member[], size: number): void {
  let end = 0;
  for (const member of members.toSorted((a, b) => a.offset - b.offset)) {
    const where = `member "${member.name}" of struct "${name}" at offset ${member.offset}`;
    if (member.type.kind === "buffers") throw new InvalidIr(`${where} is an array of buffers`);
    if (member.offset < end) throw new InvalidIr(`${where} overlaps another`);
    if (member.offset % scalarAlignment(member.type) !== 0) {
      throw new InvalidIr(`${where} is not aligned`);
    }
    if (member.offset + extent(member.type) > size) throw new InvalidIr(`${where} does not fit`);
    if (!isSized(member.type) && member !== members.at(-1)) {
      throw new InvalidIr(`${where} has no fixed size, so it must be the last`);
    }
    end = isSized(member.type) ? member.offset + extent(member.type) : Number.POSITIVE_INFINITY;
  }
}

/** Types form a DAG that can be exponentially smaller than its tree, so walks must remember. */
export function memoizeByType<T>(compute: (type: Type) => T): (type: Type) => T {
  const known = new Map<Type, T>();
  return (type: Type): T => {
    const found = known.get(type);
    if (found !== undefined || known.has(type)) return found as T;
    const computed = compute(type);
    known.set(type, computed);
    return computed;
  };
}

export function isLeaf(type: Type): type is LeafType {
  return type.kind === "scalar" || type.kind === "pointer" || type.kind === "cooperative";
}

/** The distinct kinds of part that a type holds directly. A pointer holds none. */
export function partsOf(type: Type): readonly Type[] {
  if (isLeaf(type)) return [];
  return type.kind === "struct" ? type.members.map((member) => member.type) : [type.element];
}

/** The types with no parts that are found anywhere inside a type. */
export const leavesOf: (type: Type) => ReadonlySet<LeafType> = memoizeByType((type) => {
  return new Set(isLeaf(type) ? [type] : partsOf(type).flatMap((part) => [...leavesOf(part)]));
});

/** The size less any padding at the end. */
export const extent: (type: Type) => number = memoizeByType((type) => {
  if (type.kind === "struct") {
    return type.members.reduce((end, m) => Math.max(end, m.offset + extent(m.type)), 0);
  }
  if (!isIndexed(type) || type.length === undefined) return type.size;
  return type.stride * (type.length - 1) + extent(type.element);
});

/** The size of the largest scalar inside: the least alignment that any layout must give. */
export function scalarAlignment(type: Type): number {
  return [...leavesOf(type)].reduce((largest, leaf) => Math.max(largest, leaf.size), 1);
}

export const scalarCount: (type: Type) => number = memoizeByType((type) => {
  if (type.kind === "struct") return type.members.reduce((n, m) => n + scalarCount(m.type), 0);
  return isIndexed(type) ? (type.length ?? 0) * scalarCount(type.element) : 1;
});

/** Whether it can be a value: it is no array of buffers and ends in no runtime-sized array. */
export function isSized(type: Type): boolean {
  if (type.kind === "struct") {
    return type.members.length === 0 || isSized(type.members.at(-1)!.type);
  }
  return type.kind === "array" ? type.length !== undefined : type.kind !== "buffers";
}

export function isIndexed(type: Type): type is IndexedType {
  return type.kind === "vector" || type.kind === "matrix" || type.kind === "array";
}

export function isAggregate(type: Type): type is MatrixType | ArrayType | StructType {
  return type.kind === "matrix" || type.kind === "array" || type.kind === "struct";
}

/** How many elements or members a value of this type has; 0 for anything but a composite. */
export function partCount(type: Type): number {
  if (type.kind === "struct") return type.members.length;
  return isIndexed(type) ? (type.length ?? 0) : 0;
}

export function partType(type: Type, index: number): Type {
  if (!Number.isInteger(index) || index < 0 || index >= partCount(type)) {
    throw new InvalidIr(`${typeName(type)} has no part ${index}`);
  }
  return type.kind === "struct" ? type.members[index]!.type : (type as IndexedType).element;
}

export function partOffset(type: IndexedType | StructType, index: number): number {
  return type.kind === "struct" ? type.members[index]!.offset : index * type.stride;
}

/** The scalar itself, or the element of a vector. */
export function laneType(type: Type): ScalarType {
  if (type.kind === "scalar") return type;
  if (type.kind === "vector") return type.element;
  throw new InvalidIr(`expected a scalar or a vector, not ${typeName(type)}`);
}

export function laneCount(type: Type): number {
  return type.kind === "vector" ? type.length : 1;
}

/** A scalar or vector of the same length as `shape`, made of `lane`. */
export function withLanes(shape: Type, lane: ScalarType): ScalarType | VectorType {
  return shape.kind === "vector" ? vectorOf(lane, shape.length) : lane;
}

/** The integer scalar or vector of the same width and length as `shape`. */
export function withSign(shape: Type, signed: boolean): ScalarType | VectorType {
  return withLanes(shape, intType(laneType(shape).bits, signed));
}

/** The family of a scalar or of a vector's lanes. */
export function familyOf(type: Type): ScalarType["family"] | undefined {
  if (type.kind === "vector") return type.element.family;
  return type.kind === "scalar" ? type.family : undefined;
}

export function isFloat(type: Type): boolean {
  return familyOf(type) === "float";
}

export function isInt(type: Type): boolean {
  return familyOf(type) === "int";
}

export function isBool(type: Type): boolean {
  return familyOf(type) === "bool";
}

/** What one buffer holds, where `type` may be an array of them. */
export function bufferContents(type: Type): Type {
  return type.kind === "buffers" ? type.element : type;
}

export function pointeeOf(type: Type): Type {
  if (type.kind !== "pointer") throw new InvalidIr(`expected a pointer, not ${typeName(type)}`);
  return type.pointee;
}

function ownName(struct: StructType): string {
  return struct.name === "" ? "struct" : struct.name;
}

/** The type as the IR text spells it. */
export function typeName(type: Type, structName: (type: StructType) => string = ownName): string {
  if (type.kind === "scalar") return type.name;
  if (type.kind === "struct") return structName(type);
  if (type.kind === "pointer") return `ptr<${type.space}, ${typeName(type.pointee, structName)}>`;
  if (type.kind === "vector") return `vec${type.length}<${type.element.name}>`;
  if (type.kind === "cooperative") {
    return `cooperative<${type.component.name}, ${type.rows}, ${type.columns}, ${type.role}>`;
  }
  const natural = type.kind === "buffers" || type.stride === naturalStride(type.element);
  const stride = natural ? "" : `, stride ${type.stride}`;
  if (type.kind === "matrix") {
    return `mat${type.length}x${type.element.length}<${type.element.element.name}${stride}>`;
  }
  const length = type.length === undefined ? "" : `, ${type.length}`;
  return `${type.kind}<${typeName(type.element, structName)}${length}${stride}>`;
}
