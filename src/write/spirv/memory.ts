/** Memory ops. A pointer is not written where it is made: each access spells its whole path. */

import type { Attributes, Scope as IrScope, MemoryClass, Order } from "../../ir/attributes.js";
import { InternalError } from "../../ir/error.js";
import { definitionOf, type Instruction, rootOf, type Value } from "../../ir/module.js";
import { arrayAt } from "../../ir/ops/cooperative.js";
import {
  i32,
  type PointerType,
  pointeeOf,
  type ScalarType,
  type Space,
  u32,
} from "../../ir/types.js";
import {
  Capability,
  Decoration,
  MemoryAccess,
  MemorySemantics,
  Op,
  Scope,
  StorageClass,
} from "../../spirv/enums.generated.js";
import type { Id } from "./assembler.js";
import type { Context, Spelling } from "./context.js";
import type { VulkanFeature } from "./features.js";
import { isLaidOut, needsWrapping, STORAGE_CLASSES } from "./globals.js";

interface Path {
  readonly base: Id;
  readonly storageClass: number;
  readonly indices: Id[];
  /** The SPIR-V type of what the indices lead to. */
  pointee: Id | undefined;
  readonly block: Id | undefined;
  nonUniform: boolean;
}

function spaceOf(pointer: Value): Space {
  return (pointer.type as PointerType).space;
}

function pathOf(c: Context, pointer: Value): Path {
  const pointee = pointeeOf(pointer.type);
  if (pointer.kind === "global") {
    const { id: base, block } = c.globals.get(pointer);
    const storageClass = STORAGE_CLASSES[pointer.type.space];
    const path = { base, storageClass, indices: [], pointee: undefined, block, nonUniform: false };
    return block === undefined || pointee.kind === "buffers" ? path : enterBlock(c, path, pointer);
  }
  const step = definitionOf(pointer);
  if (step?.op === "variable") {
    const [base, storageClass] = [c.id(pointer), StorageClass.Function];
    return {
      base,
      storageClass,
      indices: [],
      pointee: undefined,
      block: undefined,
      nonUniform: false,
    };
  }
  if (step?.op !== "member" && step?.op !== "element") {
    throw new InternalError("a pointer was left unresolved for SPIR-V");
  }
  const [parent, index] = step.args as [Value, Value | undefined];
  const path = pathOf(c, parent);
  path.indices.push(index ? indexId(c, index) : c.types.word(step.attributes.index!));
  path.pointee = undefined;
  if (pointeeOf(parent.type).kind !== "buffers") return path;
  path.nonUniform = needIndexing(c, spaceOf(parent), index!);
  return enterBlock(c, path, pointer);
}

function enterBlock(c: Context, path: Path, pointer: Value): Path {
  if (needsWrapping(pointeeOf(pointer.type))) path.indices.push(c.types.word(0));
  else path.pointee = path.block;
  return path;
}

function indexId(c: Context, index: Value): Id {
  // The validator rejects a negative constant index, even in code that never runs.
  if (index.kind === "scalar") return c.types.word(Number(BigInt.asUintN(31, index.bits)));
  const { bits, signed } = index.type as ScalarType;
  if (bits === 32) return c.id(index);
  // SPIR-V takes every index for signed.
  return c.compute(signed ? Op.SConvert : Op.UConvert, signed ? i32 : u32, [c.id(index)]);
}

/** Declares what it takes to choose a buffer by `index`, and tells whether invocations may differ. */
function needIndexing(c: Context, space: Space, index: Value): boolean {
  if (index.kind === "scalar") return false;
  const kind = space === "uniform" ? "Uniform" : "Storage";
  c.out.need(`shader${kind}BufferArrayDynamicIndexing`);
  if (c.options.isUniform(index)) return false;
  c.out.need(`shader${kind}BufferArrayNonUniformIndexing`);
  c.out.capability(Capability.ShaderNonUniform);
  return true;
}

function follow(c: Context, path: Path, pointee: Id): Id {
  if (path.indices.length === 0) return path.base;
  const type = c.types.pointer(path.storageClass, pointee);
  const id = c.out.compute(Op.AccessChain, type, [path.base, ...path.indices]);
  if (path.nonUniform) c.out.decorate(id, Decoration.NonUniform);
  return id;
}

/** A pointer's id, and the type that the memory has there. */
function address(c: Context, pointer: Value): [pointer: Id, stored: Id] {
  const path = pathOf(c, pointer);
  const stored = path.pointee ?? c.types.get(pointeeOf(pointer.type), isLaidOut(spaceOf(pointer)));
  return [follow(c, path, stored), stored];
}

export function elementAddress(c: Context, array: Value, index: Value): Id {
  const path = pathOf(c, array);
  path.indices.push(indexId(c, index));
  return follow(c, path, c.types.plain(arrayAt(array.type).element));
}

function isVolatile(pointer: Value): boolean {
  const root = rootOf(pointer);
  return root.kind === "global" && Boolean(root.volatile);
}

/** Among whom an access is coherent. GLSL450 implies this, and Vulkan's model must be told. */
function coherenceOf(c: Context, pointer: Value): IrScope | undefined {
  const root = rootOf(pointer);
  if (!c.options.vulkanModel || root.kind !== "global") return undefined;
  if (root.type.space === "workgroup") return "workgroup";
  return root.type.space === "storage" && c.options.planOf(root).coherent ? "device" : undefined;
}

export function accessOperands(c: Context, pointer: Value, kind: "load" | "store"): number[] {
  const volatile = isVolatile(pointer) ? MemoryAccess.Volatile : 0;
  const scope = coherenceOf(c, pointer);
  if (!scope) return volatile ? [volatile] : [];
  const { MakePointerVisible, MakePointerAvailable, NonPrivatePointer } = MemoryAccess;
  const direction = kind === "load" ? MakePointerVisible : MakePointerAvailable;
  return [volatile | direction | NonPrivatePointer, scopeId(c, scope)];
}

function load(c: Context, { args, result }: Instruction): Id {
  const [pointer, stored] = address(c, args[0]!);
  const id = c.out.compute(Op.Load, stored, [pointer, ...accessOperands(c, args[0]!, "load")]);
  return stored === c.types.plain(result.type) ? id : c.compute(Op.CopyLogical, result.type, [id]);
}

function store(c: Context, { args }: Instruction): undefined {
  const [target, value] = args as [Value, Value];
  const [pointer, stored] = address(c, target);
  const plain = stored === c.types.plain(value.type);
  const id = plain ? c.id(value) : c.out.compute(Op.CopyLogical, stored, [c.id(value)]);
  c.out.code.emit(Op.Store, [pointer, id, ...accessOperands(c, target, "store")]);
}

function variable(c: Context, { args: [initial], result }: Instruction): Id {
  const type = c.types.pointer(StorageClass.Function, c.types.plain(pointeeOf(result.type)));
  const id = c.out.newId();
  c.out.prologue.emit(Op.Variable, [type, id, StorageClass.Function]);
  if (initial && initial.kind !== "undef") c.out.code.emit(Op.Store, [id, c.id(initial)]);
  return id;
}

function arrayLength(c: Context, { args }: Instruction): Id {
  const path = pathOf(c, args[0]!);
  path.indices.pop();
  const member = definitionOf(args[0]!, "member")?.attributes.index ?? 0;
  return c.compute(Op.ArrayLength, u32, [follow(c, path, path.block!), member]);
}

const SCOPES: Readonly<Record<IrScope, number>> = {
  subgroup: Scope.Subgroup,
  workgroup: Scope.Workgroup,
  device: Scope.Device,
};

const ORDER_BITS: Readonly<Record<Order, number>> = {
  relaxed: 0,
  acquire: MemorySemantics.Acquire,
  release: MemorySemantics.Release,
  acquireRelease: MemorySemantics.AcquireRelease,
};

const MEMORY_BITS: Readonly<Record<MemoryClass, number>> = {
  none: 0,
  workgroup: MemorySemantics.WorkgroupMemory,
  storage: MemorySemantics.UniformMemory,
  all: MemorySemantics.WorkgroupMemory | MemorySemantics.UniformMemory,
};

export function scopeId(c: Context, scope: IrScope): Id {
  if (scope === "subgroup") c.out.need("subgroupBasic");
  // GLSL450's device is what Vulkan's model calls a queue family.
  const renamed = scope === "device" && c.options.vulkanModel;
  return c.types.word(renamed ? Scope.QueueFamily : SCOPES[scope]);
}

/** Vulkan wants an order and a class of memory together, or neither. */
function semantics(order: Order, memory: number): number {
  return order === "relaxed" || memory === 0 ? 0 : ORDER_BITS[order] | memory;
}

/** The part of `order` that a plain read, or a plain write, can have. */
function restrictOrder(order: Order, to: "acquire" | "release"): Order {
  return order === to || order === "acquireRelease" ? to : "relaxed";
}

function atomicSemantics(c: Context, pointer: Value, { memory }: Attributes, order: Order): Id {
  const own = MEMORY_BITS[spaceOf(pointer) as MemoryClass];
  const volatile = c.options.vulkanModel && isVolatile(pointer) ? MemorySemantics.Volatile : 0;
  return c.types.word(semantics(order, own | MEMORY_BITS[memory ?? "none"]) | volatile);
}

/** What a device must offer for this atomic, unless every device has it. */
export function atomicFeature({ op, args }: Instruction): VulkanFeature | undefined {
  const { family, bits } = pointeeOf(args[0]!.type) as ScalarType;
  const place = spaceOf(args[0]!) === "storage" ? "Buffer" : "Shared";
  if (family === "int") return bits === 64 ? `shader${place}Int64Atomics` : undefined;
  const prefix = `shader${place}Float${bits as 32 | 64}Atomic` as const;
  if (op === "atomic.add") return `${prefix}Add`;
  return op === "atomic.min" || op === "atomic.max" ? `${prefix}MinMax` : `${prefix}s`;
}

/** The pointer and the scope, with which every atomic starts. */
function atomicTarget(c: Context, instruction: Instruction): Id[] {
  const feature = atomicFeature(instruction);
  if (feature) c.out.need(feature);
  return [address(c, instruction.args[0]!)[0], scopeId(c, instruction.attributes.scope!)];
}

function atomicLoad(c: Context, instruction: Instruction): Id {
  const { args, attributes, result } = instruction;
  const order = atomicSemantics(
    c,
    args[0]!,
    attributes,
    restrictOrder(attributes.order!, "acquire"),
  );
  return c.compute(Op.AtomicLoad, result.type, [...atomicTarget(c, instruction), order]);
}

function atomicStore(c: Context, instruction: Instruction): undefined {
  const { args, attributes } = instruction;
  const order = atomicSemantics(
    c,
    args[0]!,
    attributes,
    restrictOrder(attributes.order!, "release"),
  );
  c.out.code.emit(Op.AtomicStore, [...atomicTarget(c, instruction), order, c.id(args[1]!)]);
}

function compareExchange(c: Context, instruction: Instruction): Id {
  const { attributes, result } = instruction;
  const [pointer, expected, replacement] = instruction.args as [Value, Value, Value];
  return c.compute(Op.AtomicCompareExchange, result.type, [
    ...atomicTarget(c, instruction),
    atomicSemantics(c, pointer, attributes, attributes.order!),
    atomicSemantics(c, pointer, attributes, restrictOrder(attributes.order!, "acquire")),
    c.id(replacement),
    c.id(expected),
  ]);
}

function update(unsigned: number, signed = unsigned, float = unsigned): Spelling {
  const write = (c: Context, instruction: Instruction): Id => {
    const { args, attributes, result } = instruction;
    const cell = result.type as ScalarType;
    const integer = cell.signed ? signed : unsigned;
    return c.compute(cell.family === "float" ? float : integer, cell, [
      ...atomicTarget(c, instruction),
      atomicSemantics(c, args[0]!, attributes, attributes.order!),
      c.id(args[1]!),
    ]);
  };
  return { write };
}

function fence(c: Context, { attributes: { scope, order, memory } }: Instruction): undefined {
  const bits = semantics(order!, MEMORY_BITS[memory!]);
  if (bits !== 0) c.out.code.emit(Op.MemoryBarrier, [scopeId(c, scope!), c.types.word(bits)]);
}

function barrier(c: Context, { attributes: { execution, scope, memory } }: Instruction): undefined {
  if (execution === "device") c.out.refuse("Vulkan has no barrier across workgroups");
  const bits = c.types.word(semantics("acquireRelease", MEMORY_BITS[memory!]));
  c.out.code.emit(Op.ControlBarrier, [scopeId(c, execution!), scopeId(c, scope!), bits]);
}

const AT_EACH_ACCESS: Spelling = { write: () => undefined };

export const MEMORY_SPELLINGS = {
  variable: { write: variable },
  element: AT_EACH_ACCESS,
  member: AT_EACH_ACCESS,
  arrayLength: { write: arrayLength },
  load: { write: load },
  store: { write: store },
  "atomic.load": { write: atomicLoad },
  "atomic.store": { write: atomicStore },
  "atomic.exchange": update(Op.AtomicExchange),
  "atomic.compareExchange": { write: compareExchange },
  "atomic.add": update(Op.AtomicIAdd, Op.AtomicIAdd, Op.AtomicFAddEXT),
  "atomic.sub": update(Op.AtomicISub),
  "atomic.min": update(Op.AtomicUMin, Op.AtomicSMin, Op.AtomicFMinEXT),
  "atomic.max": update(Op.AtomicUMax, Op.AtomicSMax, Op.AtomicFMaxEXT),
  "atomic.and": update(Op.AtomicAnd),
  "atomic.or": update(Op.AtomicOr),
  "atomic.xor": update(Op.AtomicXor),
  fence: { write: fence },
  barrier: { write: barrier },
} satisfies Record<string, Spelling>;
