/** Lowers expressions. A vector may have more lanes than the IR's, so it is a list of scalars. */
import { UNCHECKED } from "../../ir/attributes.js";
import type { Builder } from "../../ir/builder.js";
import { constant, FALSE, isConstant, TRUE, undefOf } from "../../ir/constants.js";
import { evaluateBuilt } from "../../ir/evaluate.js";
import { definitionOf, type Value } from "../../ir/module.js";
import type { Operands } from "../../ir/ops/row.js";
import { maxOf, minOf } from "../../ir/scalar.js";
import {
  bool,
  f64,
  i32,
  isFloat,
  isInt,
  type ScalarType,
  type Type,
  typeName,
  u32,
} from "../../ir/types.js";
import { invalid, unsupported } from "../common/errors.js";
import type { Types } from "./infer.js";
import { type Callee, calleeOf, type Intrinsic } from "./intrinsics.js";
import type { Names } from "./names.js";
import {
  type Call,
  type DataType,
  type Expression,
  type Load,
  MAX_LANES,
  type Name,
  type Store,
} from "./syntax.js";

export type Lanes = readonly Value[];

/** An array of scalars, whatever the lanes of its type. */
export interface Memory {
  readonly array: Value;
  readonly type: DataType;
  /** What the array holds, since a bool in a buffer is a byte. */
  readonly stored: ScalarType;
}

const WARP_SIZE = 32;

function mayAccessMemory(expression: Expression): boolean {
  return expression.kind === "load" || expression.args.some(mayAccessMemory);
}

/** Whether it is made of the bare whole numbers that may stand for float64 values. */
function isBare(value: Value): boolean {
  const arms = definitionOf(value, "select")?.args.slice(1) ?? [value];
  return value.type === i32 && arms.every(isConstant);
}

function literalCount(expression: Expression | undefined, least: number, most: number): number {
  const count = expression?.kind === "number" ? Number(expression.value) : Number.NaN;
  if (Number.isInteger(count) && count >= least && count <= most) return count;
  throw invalid(`expected a number from ${least} to ${most}`, expression?.location);
}

function checkArity({ name, args }: Callee, arity: number): void {
  if (args.length !== arity) throw invalid(`${name} takes ${arity} arguments, not ${args.length}`);
}

export class ExpressionLowering {
  readonly values = new Map<Name, Lanes>();
  readonly memories = new Map<Name, Memory>();
  subgroupSize: number | undefined;

  constructor(
    private readonly b: Builder,
    private readonly names: Names,
    private readonly types: Types,
  ) {}

  /** Leaves the builder at the expression if it fails, and otherwise where it was. */
  lanes(expression: Expression): Lanes {
    const { b } = this;
    const outer = b.location;
    b.location = expression.location;
    const lanes = this.lower(expression);
    b.location = outer;
    return lanes;
  }

  scalar(expression: Expression, wanted: "a bool" | "an integer"): Value {
    const [value, ...rest] = this.lanes(expression);
    const suits = wanted === "a bool" ? value!.type === bool : isInt(value!.type);
    if (suits && rest.length === 0) return value!;
    const found = rest.length > 0 ? "a vector" : typeName(value!.type);
    throw invalid(`expected ${wanted}, not ${found}`, expression.location);
  }

  /** Gives operands the one type that TIR demands of them. */
  alike(operands: Lanes, wanted?: Type): Value[] {
    const type = wanted ?? (operands.find((operand) => !isBare(operand)) ?? operands[0]!).type;
    return operands.map((operand) => {
      if (operand.type === type || (isBare(operand) && type !== bool))
        return this.convert(operand, type);
      const found = `${typeName(type)} and ${typeName(operand.type)}`;
      throw invalid(`the types ${found} do not match`, undefined, "check the parameters' types");
    });
  }

  store({ target, value }: Store): void {
    const { b } = this;
    const { type, stored } = this.memoryOf(target);
    const values = this.alike(this.lanes(value), type.scalar);
    const { pointers, predicates } = this.address(target);
    if (values.length !== pointers.length) {
      throw invalid(`cannot store ${values.length} lanes in ${pointers.length}`);
    }
    for (const [lane, pointer] of pointers.entries()) {
      const write = (): void => b.store(pointer, b.convert(values[lane]!, stored));
      if (predicates) b.if(predicates[lane]!, [], write);
      else write();
    }
  }

  private lower(expression: Expression): Lanes {
    const [first, second] = expression.args as [Expression, Expression];
    switch (expression.kind) {
      case "number": {
        const { value, type = i32 } = expression;
        if (isInt(type) && (value < minOf(type) || value > maxOf(type))) {
          throw invalid(`${value} does not fit in ${type.name}`);
        }
        return [constant(type, isFloat(type) ? Number(value) : value)];
      }
      case "string":
        throw invalid("a string is not a value here");
      case "variable": {
        const lanes = this.values.get(this.names.declarations.get(expression)!);
        if (!lanes) throw unsupported(`using the buffer "${expression.name}" as a value`);
        return lanes;
      }
      case "load":
        return this.load(expression);
      case "cast": {
        const { scalar, lanes } = expression.type;
        const values = this.lanes(first);
        if (values.length !== lanes)
          throw invalid(`cannot cast ${values.length} lanes to ${lanes}`);
        return values.map((value) => this.convert(value, scalar));
      }
      case "let":
        this.values.set(expression, this.lanes(first));
        return this.lanes(second);
      case "call":
        return this.call(expression);
    }
  }

  /** Constants fold at once, so that `ceil(log2(128))` is exact and needs no f64 of the device. */
  private folded(args: Lanes, build: (b: Builder) => Value): Value {
    return (args.every(isConstant) ? evaluateBuilt(build) : undefined) ?? build(this.b);
  }

  private convert(value: Value, type: Type): Value {
    return value.type === type
      ? value
      : this.folded([value], (b) => b.convert(value, type, UNCHECKED));
  }

  private memoryOf(access: Load): Memory {
    const memory = this.memories.get(this.names.declarations.get(access)!);
    if (!memory) throw invalid(`"${access.name}" is not a buffer`, access.location);
    return memory;
  }

  /** A vector of indices counts scalars, and a single index counts whole elements. */
  private address(access: Load): { pointers: Lanes; predicates: Lanes | undefined } {
    const { b } = this;
    const { array, type } = this.memoryOf(access);
    const [index, predicate] = access.args.map((arg) => this.lanes(arg)) as [Lanes, Lanes?];
    let indices = index;
    if (index.length === 1 && type.lanes > 1) {
      const start = b.mul(index[0]!, type.lanes);
      indices = Array.from({ length: type.lanes }, (_, lane) => b.add(start, lane));
    }
    const pointers = indices.map((at) => b.element(array, at, UNCHECKED));
    if (predicate && (predicate.length !== pointers.length || predicate[0]!.type !== bool)) {
      throw invalid("a predicate must have a bool for each lane");
    }
    return { pointers, predicates: predicate };
  }

  private load(access: Load): Lanes {
    const { b } = this;
    const { scalar } = this.memoryOf(access).type;
    const { pointers, predicates } = this.address(access);
    return pointers.map((pointer, lane) => {
      const read = (): Value[] => [b.convert(b.load(pointer), scalar)];
      return (
        predicates ? b.if(predicates[lane]!, [scalar], read, () => [undefOf(scalar)]) : read()
      )[0]!;
    });
  }

  private zip(operands: readonly Lanes[], build: (lane: Value[]) => Value): Lanes {
    const { length } = operands[0]!;
    if (operands.some((lanes) => lanes.length !== length)) {
      throw invalid(
        `the operands have ${operands.map((lanes) => lanes.length).join(" and ")} lanes`,
      );
    }
    return Array.from({ length }, (_, lane) => build(operands.map((lanes) => lanes[lane]!)));
  }

  private call(call: Call): Lanes {
    const callee = calleeOf(call);
    const { name, args, intrinsic } = callee;
    if (!intrinsic) return this.special(call, callee);
    checkArity(callee, intrinsic.arity);
    const left = this.lanes(args[0]!);
    if ((name === "&&" || name === "||") && left.length === 1 && mayAccessMemory(args[1]!)) {
      // TVM's C-like targets skip the right side, and kernels guard their loads that way.
      const right = (): Lanes => [this.scalar(args[1]!, "a bool")];
      if (name === "&&") return this.choose(left[0]!, right, () => [FALSE]);
      return this.choose(left[0]!, () => [TRUE], right);
    }
    const operands = [left, ...args.slice(1).map((arg) => this.lanes(arg))];
    return this.zip(operands, (lane) => this.apply(intrinsic, lane));
  }

  private apply({ shape, build }: Intrinsic, lane: Lanes): Value {
    const wanted = shape === "float" && lane.every(isBare) ? f64 : undefined;
    const args = shape === "scale" ? lane : this.alike(lane, wanted);
    return this.folded(args, (b) => build(b, args as Operands));
  }

  /** Evaluates only the arm that is chosen. The result's type is known only once both are built. */
  private choose(condition: Value, ...arms: [() => Lanes, () => Lanes]): Lanes {
    const { b } = this;
    if (condition.type !== bool) throw invalid(`expected a bool, not ${typeName(condition.type)}`);
    const built = arms.map((arm) => {
      const region = { parameters: [], body: [] };
      let lanes: Lanes = [];
      b.fill(region, () => {
        lanes = arm();
      });
      return { region, lanes };
    });
    const typed = this.zip(
      built.map(({ lanes }) => lanes),
      (pair) => pair.find((value) => !isBare(value)) ?? pair[0]!,
    );
    const types = typed.map(({ type }) => type);
    const construct = b.control("if", [condition], types);
    construct.regions = built.map(({ region }) => region);
    for (const { region, lanes } of built) {
      b.fill(region, () => b.exit(construct, this.alike(lanes, types[0])));
    }
    return construct.results;
  }

  private special(call: Call, callee: Callee): Lanes {
    const { b } = this;
    const { name, args } = callee;
    const [first, second, third] = args as [Expression, Expression, Expression];
    if (/^x[1-9]\d?$/.test(name) && Number(name.slice(1)) <= MAX_LANES) {
      checkArity(callee, 1);
      const [value, ...rest] = this.lanes(first);
      if (rest.length > 0) throw invalid("only a scalar can be broadcast");
      return Array(Number(name.slice(1))).fill(value);
    }
    switch (name) {
      case "if_then_else":
        checkArity(callee, 3);
        return this.choose(
          this.scalar(first, "a bool"),
          () => this.lanes(second),
          () => this.lanes(third),
        );
      case "select": {
        checkArity(callee, 3);
        const [given, chosen, other] = args.map((arg) => this.lanes(arg)) as [Lanes, Lanes, Lanes];
        const conditions = given.length === 1 ? chosen.map(() => given[0]!) : given;
        return this.zip([conditions, chosen, other], ([condition, ...pair]) => {
          return b.op("select", [condition!, ...this.alike(pair)]);
        });
      }
      case "ramp": {
        checkArity(callee, 3);
        const ends = [first, second].map((arg) => this.scalar(arg, "an integer"));
        const [base, stride] = this.alike(ends) as [Value, Value];
        const length = literalCount(third, 1, MAX_LANES);
        return Array.from({ length }, (_, lane) => b.add(base, b.mul(stride, lane)));
      }
      case "shuffle":
        return this.shuffle(args);
      case "reinterpret": {
        checkArity(callee, 1);
        const type = this.types(call);
        if (!type) throw invalid("nothing in the text gives the type that this reinterprets to");
        return this.lanes(first).map((value) => b.bitcast(value, type));
      }
      case "storage_sync":
        return this.synchronize(first);
      case "atomic_add":
        checkArity(callee, 2);
        return this.atomicAdd(first, second);
      case "warp_activemask":
        this.subgroupSize = WARP_SIZE;
        return [b.extract(b.op("subgroup.ballot", [TRUE]), 0)];
      case "warp_shuffle":
      case "warp_shuffle_up":
      case "warp_shuffle_down":
        checkArity(callee, 5);
        return this.warpShuffle(callee);
      default:
        throw unsupported(`the function ${name}`);
    }
  }

  /** The vectors and the indices are printed as one list. */
  private shuffle(args: readonly Expression[]): Lanes {
    const split = args.findLastIndex(({ kind }) => kind !== "number") + 1;
    const indices = args.slice(split);
    if (split === 0 || indices.length === 0 || indices.length > MAX_LANES) {
      throw invalid(`shuffle takes values, and then 1 to ${MAX_LANES} indices`);
    }
    const lanes = this.alike(args.slice(0, split).flatMap((arg) => this.lanes(arg)));
    return indices.map((index) => lanes[literalCount(index, 0, lanes.length - 1)]!);
  }

  private synchronize(scope: Expression | undefined): Lanes {
    if (scope?.kind !== "string") throw invalid("tvm_storage_sync takes the name of a scope");
    const isWarp = scope.text === "warp";
    if (!isWarp && !scope.text.startsWith("shared")) throw unsupported(`a "${scope.text}" barrier`);
    if (isWarp) this.subgroupSize = WARP_SIZE;
    const among = isWarp ? "subgroup" : "workgroup";
    // Like CUDA's `__syncthreads`, it orders accesses to buffers too.
    this.b.emit("barrier", [], { execution: among, scope: among, memory: "all" });
    return [constant(i32, 0)];
  }

  private atomicAdd(address: Expression, amount: Expression): Lanes {
    const [cell] = address.kind === "call" && address.name === "address_of" ? address.args : [];
    if (cell?.kind !== "load")
      throw unsupported("an address that is not address_of(buffer[index])");
    const { pointers, predicates } = this.address(cell);
    if (predicates) throw unsupported("an atomic with a predicate");
    const amounts = this.alike(this.lanes(amount), this.memoryOf(cell).stored);
    return this.zip([pointers, amounts], (args) => {
      return this.b.op("atomic.add", args, { scope: "device", order: "relaxed" });
    });
  }

  /** `(mask, value, lane or distance, width, warp size)`. Past its run, a lane reads itself. */
  private warpShuffle({ name, args }: Callee): Lanes {
    const { b } = this;
    this.subgroupSize = literalCount(args[4], 1, 128);
    const values = this.lanes(args[1]!);
    const [operand, width] = [args[2]!, args[3]!].map((arg) => {
      return b.convert(this.scalar(arg, "an integer"), u32);
    }) as [Value, Value];
    const lane = b.op("laneId", []);
    const position = b.and(lane, b.sub(width, 1));
    let wanted = b.and(operand, b.sub(width, 1));
    if (name === "warp_shuffle_up") wanted = b.sub(position, operand);
    if (name === "warp_shuffle_down") wanted = b.add(position, operand);
    const source = b.select(b.lt(wanted, width), b.add(b.sub(lane, position), wanted), lane);
    return values.map((value) => b.op("subgroup.shuffle", [value, source]));
  }
}
