/** Statements without regions of their own. None of them races. */
import type { Attributes } from "../../../src/ir/attributes.js";
import { zeroOf } from "../../../src/ir/constants.js";
import type { Value } from "../../../src/ir/module.js";
import type { OpName } from "../../../src/ir/ops/table.js";
import {
  bool,
  i32,
  pointeeOf,
  pointerTo,
  type Type,
  u32,
  vectorOf,
} from "../../../src/ir/types.js";
import { COUNTER_OPS, type Context, OWN_WORDS } from "./context.js";
import { descend, expression, index, observe, ownWord } from "./expressions.js";

const ON_DEVICE: Attributes = { scope: "device", order: "relaxed" };
const IN_WORKGROUP: Attributes = { scope: "workgroup", order: "relaxed" };
const BARRIER: Attributes = { execution: "workgroup", scope: "workgroup", memory: "workgroup" };

/** Offers a value to later expressions, and often makes it count. */
export function keep(c: Context, value: Value): void {
  c.scope.values.push(value);
  if (c.random.chance(0.7)) observe(c, value);
}

export function declare(c: Context, type = c.anyType()): Value {
  const { b, random } = c;
  const initial = random.chance(0.2) ? zeroOf(type) : expression(c, type, 1);
  const late = random.chance(0.3);
  const name = random.pick(["v", "tmp", "int", "a b", "é", undefined]);
  const variable = b.variable(type, late ? undefined : initial, name);
  if (late) b.store(variable, initial);
  c.scope.pointers.push(variable);
  return variable;
}

function somePointer(c: Context): Value {
  const { random, globals, scope } = c;
  if (scope.pointers.length > 0 && random.chance(0.85)) {
    return descend(c, random.pick(scope.pointers));
  }
  return ownWord(c, random.pick([globals.output, globals.spare]), index32(c, OWN_WORDS));
}

function index32(c: Context, length: number): Value {
  return c.b.convert(index(c, length), u32);
}

export function store(c: Context): void {
  const pointer = somePointer(c);
  c.b.store(pointer, expression(c, pointeeOf(pointer.type)));
  if (c.random.chance(0.3)) c.scope.pointers.push(pointer);
}

export function load(c: Context): void {
  keep(c, c.b.load(c.random.chance(0.1) ? descend(c, c.globals.table) : somePointer(c)));
}

/** On a shared cell only one commutative op is ever used, and its result never is. */
export function atomic(c: Context): void {
  const { b, random, globals } = c;
  const value = expression(c, u32, 1);
  const cell = random.below(COUNTER_OPS.length);
  const op: OpName = `atomic.${COUNTER_OPS[cell]!}`;
  const onOwnWord = (): void => {
    const pointer = ownWord(c, globals.spare, index32(c, OWN_WORDS));
    const expected = b.select(expression(c, bool, 1), b.op("atomic.load", [pointer], ON_DEVICE), 7);
    if (random.chance(0.3)) {
      keep(c, b.op("atomic.compareExchange", [pointer, expected, value], ON_DEVICE));
    } else {
      keep(
        c,
        b.op(random.pick([op, "atomic.sub", "atomic.exchange"]), [pointer, value], ON_DEVICE),
      );
    }
  };
  const shared = c.options.barriers !== false;
  random.weighted<unknown>([
    [2, () => b.emit(op, [b.element(globals.counters, cell), value], ON_DEVICE)],
    [shared && 2, () => b.emit(op, [b.element(globals.tally, cell), value], IN_WORKGROUP)],
    [1, onOwnWord],
  ]);
}

/** Passes values through workgroup memory. The whole workgroup must get here. */
export function exchange(c: Context): void {
  const { b, globals } = c;
  const own = b.element(globals.tile, b.op("localIndex", []));
  b.store(own, expression(c, pointeeOf(own.type)));
  b.emit("barrier", [], BARRIER);
  keep(c, b.load(descend(c, b.element(globals.tile, index(c, c.invocations)))));
  if (c.options.atomics !== false) keep(c, b.load(descend(c, globals.tally)));
  b.emit("barrier", [], BARRIER);
}

export function subgroupOp(c: Context): void {
  if (c.options.subgroups === "exact" && c.random.chance(0.8)) exactSubgroupOp(c);
  else portableSubgroupOp(c);
}

function portableSubgroupOp(c: Context): void {
  const { b, random } = c;
  const x = expression(c, u32, 1);
  const add: Attributes = { combine: "add" };
  const scan = (op: OpName): Value => b.op(op, [x], add);
  const contribute = (): void => {
    const cell = random.below(COUNTER_OPS.length);
    const combine = COUNTER_OPS[cell]!;
    const total = b.op("subgroup.reduce", [x], { combine });
    b.if(b.op("subgroup.elect", []), [], () => {
      b.emit(`atomic.${combine}`, [b.element(c.globals.counters, cell), total], ON_DEVICE);
    });
  };
  const countTwice = (): void => {
    const odd = b.and(x, 1);
    const counted = b.op("ballot.bitCount", [b.op("subgroup.ballot", [b.ne(odd, 0)])]);
    keep(c, b.sub(counted, b.op("subgroup.reduce", [odd], add)));
  };
  random.weighted([
    [c.options.atomics !== false && 3, contribute],
    [1, countTwice],
    [1, () => keep(c, b.sub(scan("subgroup.inclusiveScan"), scan("subgroup.exclusiveScan")))],
    [1, () => keep(c, b.op("subgroup.shuffle", [x, b.op("laneId", [])]))],
    [1, () => keep(c, b.op("subgroup.allEqual", [b.op("subgroup.broadcastFirst", [x])]))],
  ]);
}

function exactSubgroupOp(c: Context): void {
  const { b, random } = c;
  const combined = (op: OpName, cluster?: number): Value => {
    const combine = random.pick([...COUNTER_OPS, "mul" as const]);
    const type = random.pick([...c.ints, vectorOf(i32, 2)]);
    return b.op(op, [expression(c, type, 1)], { combine, cluster });
  };
  const vote = (op: OpName): Value => b.op(op, [expression(c, bool)]);
  const value = random.weighted([
    [2, () => combined("subgroup.reduce", random.pick([undefined, undefined, 2, 4]))],
    [2, () => combined(random.pick(["subgroup.inclusiveScan", "subgroup.exclusiveScan"]))],
    [3, () => vote(random.pick(["subgroup.ballot", "subgroup.all", "subgroup.any"]))],
    [1, () => b.op("subgroup.broadcastFirst", [expression(c, c.lanesType(), 1)])],
    [1, () => b.op("subgroup.elect", [])],
    [1, () => b.op(random.pick(["laneId", "subgroupId", "subgroupCount", "laneMaskLt"]), [])],
    [3, () => shuffled(c)],
  ]);
  keep(c, value);
}

/** What comes from a lane that is not active is thrown away. */
function shuffled(c: Context): Value {
  const { b, random } = c;
  const x = expression(c, c.lanesType(), 1);
  const [lane, size] = [b.op("laneId", []), b.op("subgroupSize", [])];
  const delta = b.constant(u32, random.below(4));
  const anyLane = b.and(expression(c, u32, 1), b.sub(size, 1));
  const [op, operand, source] = random.pick<[OpName, Value, Value]>([
    ["subgroup.shuffle", anyLane, anyLane],
    ["subgroup.shuffleXor", delta, b.xor(lane, delta)],
    ["subgroup.shuffleUp", delta, b.sub(lane, delta)],
    ["subgroup.shuffleDown", delta, b.add(lane, delta)],
  ]);
  const active = b.op("subgroup.ballot", [b.constant(bool, 1)]);
  const present = b.and(
    b.lt(source, size),
    b.op("ballot.bit", [active, b.and(source, b.sub(size, 1))]),
  );
  return b.select(present, b.op(op, [x, operand]), x);
}

/** Makes a pointer whose root is not known until the program runs. */
export function variablePointer(c: Context): void {
  const { b, random, globals } = c;
  const first = somePointer(c);
  const alike = c.scope.pointers.filter((pointer) => pointer.type === first.type);
  const inBuffer = first.type.kind === "pointer" && first.type.space === "storage";
  const second = random.weighted([
    [alike.length > 0 && 1, () => random.pick(alike)],
    [inBuffer && 1, () => retyped(c, ownWord(c, globals.spare, index32(c, OWN_WORDS)), first.type)],
    [!inBuffer && 1, () => declare(c, pointeeOf(first.type))],
  ]);
  const either = expression(c, bool, 1);
  const throughMemory = (): Value => {
    const holder = b.variable(first.type, first);
    b.if(either, [], () => b.store(holder, second));
    return b.load(holder);
  };
  const chosen = random.weighted([
    [2, () => b.select(either, first, second)],
    [
      2,
      () =>
        b.if(
          either,
          [first.type],
          () => [first],
          () => [second],
        )[0]!,
    ],
    [1, throughMemory],
    [2, () => pingPong(c, first, second)],
    [2, () => walk(c)],
  ]);
  if (chosen.type === first.type) keep(c, b.op("pointer.equal", [chosen, first]));
  b.store(chosen, expression(c, pointeeOf(chosen.type), 1));
  keep(c, b.load(second));
  c.scope.pointers.push(chosen);
}

function pingPong(c: Context, first: Value, second: Value): Value {
  const { b } = c;
  const trips = index32(c, 4);
  const [last] = b.loop(
    [b.constant(u32, 0), first, second],
    [first.type],
    ([trip, from, to], loop) => {
      b.if(b.ge(trip!, trips), [], () => b.exit(loop, [from!]));
      observe(c, b.load(to!));
      b.store(to!, b.load(from!));
      return [b.add(trip!, 1), to!, from!];
    },
  );
  return last!;
}

function walk(c: Context): Value {
  const { b, random } = c;
  const start = ownWord(c, c.globals.spare, OWN_WORDS / 2);
  const step = b.constant(i32, random.pick([1, -1]));
  const trips = index32(c, OWN_WORDS / 2);
  const [last] = b.loop([b.constant(u32, 0), start], [start.type], ([trip, at], loop) => {
    b.if(b.ge(trip!, trips), [], () => b.exit(loop, [at!]));
    b.store(at!, b.add(b.load(at!), trip!));
    return [b.add(trip!, 1), b.op("pointer.offset", [at!, step], { stride: 4 })];
  });
  keep(c, b.op("pointer.difference", [last!, start]));
  return retyped(c, last!, pointerTo("storage", random.pick([u32, u32, i32])));
}

function retyped({ b }: Context, pointer: Value, type: Type): Value {
  return pointer.type === type ? pointer : b.op("pointer.cast", [pointer], {}, type);
}
