/** The built-in functions that take pointers, and the barriers. */
import type { Attributes, MemoryClass, Scope } from "../../../ir/attributes.js";
import type { Value } from "../../../ir/module.js";
import type { OpName } from "../../../ir/ops/table.js";
import { invalid } from "../../common/errors.js";
import { type Context, type Typed, typed } from "../context.js";
import { coerce } from "../conversions.js";
import { bool, listTypes, type Pointer, resultStruct, u32 } from "../types.js";

type Lowering = (context: Context, args: readonly Typed[], name: string) => Typed | undefined;

const exchangeResult = resultStruct("compare_exchange", ["old_value", "exchanged"], () => bool);

function mismatch(name: string, args: readonly Typed[], wanted: string): never {
  throw invalid(`${name} cannot take ${listTypes(args)}`, undefined, `it takes ${wanted}`);
}

function relaxed({ space }: Pointer): Attributes {
  return { scope: space === "workgroup" ? "workgroup" : "device", order: "relaxed" };
}

function atomic(op: OpName, valueCount = 1): Lowering {
  return (context, args, name) => {
    const { b } = context;
    const pointer = args[0]?.type;
    const cell = pointer?.kind === "pointer" ? pointer.element : undefined;
    if (cell?.kind !== "atomic" || args.length !== valueCount + 1) {
      const values = ["", " and a value", " and two values"][valueCount];
      return mismatch(name, args, `a pointer to an atomic${values}`);
    }
    const values = args.slice(1).map((arg) => coerce(context, arg, cell.element).value);
    const [old] = b.emit(op, [args[0]!.value, ...values], relaxed(pointer as Pointer)).results;
    if (op !== "atomic.compareExchange") return old && typed(cell.element, old);
    const result = exchangeResult(cell.element);
    return typed(result, b.construct(result.ir, [old!, b.eq(old!, values[0]!)]));
  };
}

function emitBarrier({ b }: Context, memory: MemoryClass, scope: Scope = "workgroup"): undefined {
  b.emit("barrier", [], { execution: scope, scope, memory });
}

function barrier(memory: MemoryClass, scope?: Scope): Lowering {
  return (context, args, name) => {
    return args.length === 0
      ? emitBarrier(context, memory, scope)
      : mismatch(name, args, "nothing");
  };
}

const arrayLength: Lowering = ({ b }, args, name) => {
  const pointer = args[0]?.type;
  const array = pointer?.kind === "pointer" ? pointer.element : undefined;
  if (args.length !== 1 || array?.kind !== "array" || array.length !== undefined) {
    return mismatch(name, args, "a pointer to a runtime-sized array");
  }
  return typed(u32, b.op("arrayLength", [args[0]!.value]));
};

const uniformLoad: Lowering = (context, args, name) => {
  const { b } = context;
  const pointer = args[0]?.type;
  const isShared = pointer?.kind === "pointer" && pointer.space === "workgroup";
  const loads = isShared && (pointer.element.constructible || pointer.element.kind === "atomic");
  if (args.length !== 1 || !loads) return mismatch(name, args, "a pointer to a workgroup value");
  const { element } = pointer;
  const address: Value = args[0]!.value;
  emitBarrier(context, "workgroup");
  const result =
    element.kind === "atomic"
      ? typed(element.element, b.op("atomic.load", [address], relaxed(pointer)))
      : typed(element, b.load(address));
  emitBarrier(context, "workgroup");
  return result;
};

export const MEMORY_BUILTINS: ReadonlyMap<string, Lowering> = new Map([
  ["arrayLength", arrayLength],
  ["atomicLoad", atomic("atomic.load", 0)],
  ["atomicStore", atomic("atomic.store")],
  ["atomicAdd", atomic("atomic.add")],
  ["atomicSub", atomic("atomic.sub")],
  ["atomicMin", atomic("atomic.min")],
  ["atomicMax", atomic("atomic.max")],
  ["atomicAnd", atomic("atomic.and")],
  ["atomicOr", atomic("atomic.or")],
  ["atomicXor", atomic("atomic.xor")],
  ["atomicExchange", atomic("atomic.exchange")],
  ["atomicCompareExchangeWeak", atomic("atomic.compareExchange", 2)],
  ["workgroupBarrier", barrier("workgroup")],
  ["storageBarrier", barrier("storage")],
  ["textureBarrier", barrier("none")],
  // naga's addition.
  ["subgroupBarrier", barrier("workgroup", "subgroup")],
  ["workgroupUniformLoad", uniformLoad],
]);
