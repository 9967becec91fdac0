/** Control flow. Every loop counts its iterations and ends. */
import type { Instruction, Value } from "../../../src/ir/module.js";
import { type Scalar, toScalar } from "../../../src/ir/scalar.js";
import { bool, type Type, u32 } from "../../../src/ir/types.js";
import type { Context, Target } from "./context.js";
import {
  atomic,
  declare,
  exchange,
  keep,
  load,
  store,
  subgroupOp,
  variablePointer,
} from "./effects.js";
import { expression, observe } from "./expressions.js";

const MAX_DEPTH = 5;
const MAX_TRIPS = 40;
const MAX_CALL_COST = 1500;

export function statements(c: Context, count: number): void {
  for (let made = 0; made < count && c.statementsLeft > 0; made++) statement(c);
}

function statement(c: Context): void {
  const { random, scope, options } = c;
  c.statementsLeft--;
  c.cost += scope.trips;
  const nests = scope.depth < MAX_DEPTH;
  random.weighted<unknown>([
    [4, () => keep(c, expression(c, c.anyType(1), 3))],
    [3, () => declare(c)],
    [5, () => store(c)],
    [4, () => load(c)],
    [nests && 4, () => branch(c)],
    [nests && 1, () => switchOn(c)],
    [nests && 2, () => block(c)],
    [nests && scope.trips * 2 <= MAX_TRIPS && 3, () => loop(c)],
    [canJump(c) && 4, () => conditionalJump(c)],
    [c.callable.size > 0 && 3, () => call(c)],
    [options.atomics !== false && 1, () => atomic(c)],
    [Boolean(options.subgroups) && 5, () => subgroupOp(c)],
    [Boolean(options.variablePointers) && 3, () => variablePointer(c)],
  ]);
}

export function valuesFor(c: Context, types: readonly Type[]): Value[] {
  return types.map((type) => expression(c, type, 1));
}

function resultsFor(c: Context, { results }: Instruction): Value[] {
  return results.map(({ type }) => expression(c, type, 1));
}

function resultTypes(c: Context): Type[] {
  return c.random.list(0, 2, () => c.anyType(1));
}

function keepAll(c: Context, values: readonly Value[]): void {
  for (const value of values) keep(c, value);
}

/** Fills a region of an if, switch or block. */
function arm(c: Context, construct: Instruction, most: number, jumpChance: number): Value[] {
  return c.nested({ targets: [...c.scope.targets, { construct }] }, () => {
    statements(c, c.random.between(0, most));
    if (!c.random.chance(jumpChance)) return resultsFor(c, construct);
    jump(c);
    return [];
  });
}

function branch(c: Context): void {
  const fill = (construct: Instruction): Value[] => arm(c, construct, 3, 0.15);
  keepAll(c, c.b.if(expression(c, bool), resultTypes(c), fill, fill));
}

function switchOn(c: Context): void {
  const { b, random } = c;
  const type = random.pick(c.ints);
  const selector = b.sub(b.and(expression(c, type, 1), 7), 2);
  const unused = [-2, -1, 0, 1, 2, 3, 4, 5, 100].map((value) => toScalar(type, value));
  const take = (): Scalar => unused.splice(random.below(unused.length), 1)[0]!;
  const cases = random.list(0, 4, () => random.list(1, 2, take));
  const fill = (_: number, construct: Instruction): Value[] => arm(c, construct, 2, 0.15);
  keepAll(c, b.switch(selector, cases, resultTypes(c), fill));
}

function block(c: Context): void {
  const results = c.b.block(resultTypes(c), (construct) => arm(c, construct, 5, 0.05));
  keepAll(c, results);
}

function loop(c: Context): void {
  const { b, random, scope } = c;
  const most = Math.min(random.between(1, 6), Math.floor(MAX_TRIPS / scope.trips) - 1);
  const type = random.pick(c.ints);
  const trips = random.chance(0.5)
    ? b.constant(type, random.between(0, most))
    : b.convert(b.binary("rem", expression(c, u32, 1), most + 1), type);
  const step = random.pick([1, 1, 1, 3, -1]);
  const first = random.chance(0.7) ? b.constant(type, 0) : c.constant(type);
  const last = b.add(first, b.mul(trips, step));
  const ascending = step > 0 && first === b.constant(type, 0);
  // Like a front end's, some counters live in memory.
  const counter = random.chance(0.3) ? b.variable(type, first) : undefined;
  const carriedType = c.anyType(1);
  const initial = random.list(0, 3, () => expression(c, carriedType, 1));
  const types = [...initial.map(() => carriedType), ...resultTypes(c).slice(1)];
  const unroll = random.pick([undefined, undefined, true, false]);
  const body = ([parameter, ...carried]: Value[], construct: Instruction): Value[] => {
    const count = counter ? b.load(counter) : parameter!;
    const next = (): Value[] => {
      const following = b.add(count, step);
      if (counter) b.store(counter, following);
      const rotated = carried.map((_, at) => {
        return random.chance(0.6)
          ? carried[(at + 1) % carried.length]!
          : expression(c, carriedType);
      });
      return [following, ...rotated];
    };
    const test = (): void => {
      b.if(ascending ? b.ge(count, last) : b.eq(count, last), [], () => {
        c.nested({}, () =>
          b.exit(construct, [...carried, ...valuesFor(c, types.slice(carried.length))]),
        );
      });
    };
    const target: Target = { construct, next };
    return c.nested({ trips: scope.trips * (most + 1) }, () => {
      c.scope.values.push(count, ...carried);
      // Nothing may continue this loop before its test.
      if (random.chance(0.3)) statements(c, 2);
      test();
      c.scope.targets = [...scope.targets, target];
      statements(c, random.between(1, 4));
      return next();
    });
  };
  keepAll(c, b.loop([first, ...initial], types, body, { unroll }));
}

function canJump({ scope }: Context): boolean {
  return scope.targets.length > 0 || scope.leave !== undefined;
}

function jump(c: Context): void {
  const { b, random, scope } = c;
  if (scope.leave && (scope.targets.length === 0 || random.chance(0.15))) {
    scope.leave();
    return;
  }
  const { construct, next } = random.pick(scope.targets);
  if (next && random.chance(0.5)) b.continue(construct, next());
  else b.exit(construct, resultsFor(c, construct));
}

function conditionalJump(c: Context): void {
  const { b } = c;
  const rarely = b.eq(b.and(expression(c, u32, 1), 3), 1);
  b.if(
    c.scope.targets.length > 0 && c.random.chance(0.5) ? expression(c, bool) : rarely,
    [],
    () => {
      c.nested({}, () => jump(c));
    },
  );
}

function call(c: Context): void {
  const { random, scope } = c;
  const [callee, cost] = random.pick([...c.callable]);
  if (cost * scope.trips > MAX_CALL_COST) return;
  c.cost += cost * scope.trips;
  const args = callee.region.parameters.map(({ type }) => {
    if (type.kind !== "pointer") return expression(c, type, 1);
    const known = scope.pointers.filter((pointer) => pointer.type === type);
    return known.length > 0 && random.chance(0.7) ? random.pick(known) : declare(c, type.pointee);
  });
  keepAll(c, c.b.call(callee, args));
  for (const arg of args) if (arg.type.kind === "pointer") observe(c, c.b.load(arg));
}

/** Statements that the whole workgroup runs together, with barriers among them. */
export function uniformStatements(c: Context): void {
  const { b, random, scope } = c;
  const inner = (trips: number): void => {
    c.nested({ trips: scope.trips * trips }, () => uniformStatements(c));
  };
  const group = b.extract(b.op("groupId", []), 0);
  const repeat = (): void => {
    const trips = random.chance(0.5) ? b.constant(u32, 2) : b.add(b.and(group, 1), 1);
    const type = c.lanesType();
    const results = b.loop(
      [b.constant(u32, 0), expression(c, type)],
      [type],
      ([trip, carried], loop) => {
        b.if(b.ge(trip!, trips), [], () => b.exit(loop, [carried!]));
        return c.nested({ trips: scope.trips * 2 }, () => {
          c.scope.values.push(trip!, carried!);
          uniformStatements(c);
          return [b.add(trip!, 1), expression(c, type)];
        });
      },
    );
    keepAll(c, results);
  };
  statements(c, random.between(0, 2));
  random.weighted<unknown>([
    [3, () => exchange(c)],
    [scope.depth < 2 && 2, repeat],
    [
      scope.depth < 2 && 1,
      () =>
        b.if(
          b.eq(b.and(group, 1), 0),
          [],
          () => inner(1),
          () => inner(1),
        ),
    ],
  ]);
  statements(c, random.between(0, 1));
}
