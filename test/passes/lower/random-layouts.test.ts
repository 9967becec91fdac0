/** Pointers that wander over random layouts, by every means that stays in bounds and aligned. */
import { expect, it } from "vitest";
import { UNCHECKED } from "../../../src/ir/attributes.js";
import { Builder } from "../../../src/ir/builder.js";
import type { Global, Value } from "../../../src/ir/module.js";
import * as types from "../../../src/ir/types.js";
import { accessAsWords } from "../../../src/passes/lower/memory/access-as-words.js";
import { resolvePointers } from "../../../src/passes/lower/pointers/resolve-pointers.js";
import { Random } from "../../support/random/source.js";
import { kernel, lowered, run, seeds } from "./support.js";

const { u8, i16, u32, i32, u64, arrayOf, pointeeOf, pointerTo } = types;
const SCALARS = [u8, i16, u32, u32, i32, u64];

function randomType(random: Random, depth: number): types.Type {
  const inner = () => randomType(random, depth - 1);
  const array = (element: types.Type) => {
    const gap = random.pick([0, 0, 1]) * element.alignment;
    return arrayOf(element, random.between(1, 4), types.naturalStride(element) + gap);
  };
  return random.weighted<types.Type>([
    [depth < 3 && 2, () => random.pick(SCALARS)],
    [depth < 3 && 1, () => types.vectorOf(random.pick(SCALARS), random.between(2, 4))],
    [depth > 0 && 3, () => array(inner())],
    [
      depth > 0 && 2,
      () =>
        types.structOf(
          "S",
          random.list(1, 3, (n) => ({ name: `m${n}`, type: inner() })),
        ),
    ],
  ]);
}

function wanderingKernel(seed: number) {
  const random = new Random(seed);
  const module = kernel("", { size: 1 });
  const { region } = module.entry;
  const own = region.body[1]!.result;
  region.body.pop();
  const b = new Builder(region);
  const type = randomType(random, 3);
  const buffers = [1, 2].map((binding): Global => {
    return {
      kind: "global",
      name: `b${binding}`,
      type: pointerTo("storage", type),
      binding: { set: 0, binding },
      access: "readWrite",
    };
  });
  module.globals.push(...buffers);
  const roots: Value[] = random.chance(0.5)
    ? buffers
    : buffers.map((buffer) => b.variable(type, b.load(buffer)));
  const { space } = roots[0]!.type as types.PointerType;
  // The passes do not know that this is 0.
  const zero = region.body[0]!.result;
  const number = (value: number) =>
    random.chance(0.5) ? b.constant(u32, value) : b.add(zero, value);
  const either = (first: Value, second: Value) =>
    b.select(b.eq(zero, random.below(2)), first, second);

  /** To a random part, and for `toScalar` all the way down. */
  function descend(start: Value, toScalar: boolean): Value {
    const whole = pointeeOf(start.type);
    if (whole.kind === "scalar" || (!toScalar && random.chance(0.25))) return start;
    const [index, other] = [
      random.below(types.partCount(whole)),
      random.below(types.partCount(whole)),
    ];
    if (whole.kind === "struct") {
      const [first, second] = [b.member(start, index), b.member(start, other)];
      return descend(first.type === second.type ? either(first, second) : first, toScalar);
    }
    const element = b.element(start, number(index), random.chance(0.5) ? UNCHECKED : {});
    if (random.chance(0.6)) return descend(element, toScalar);
    const steps = random.chance(0.5)
      ? b.constant(i32, other - index)
      : b.bitcast(number(other - index), i32);
    return descend(
      b.op("pointer.offset", [element, steps], { stride: (whole as types.IndexedType).stride }),
      toScalar,
    );
  }

  function scalarPointer() {
    const pointer = descend(
      random.chance(0.5) ? either(roots[0]!, roots[1]!) : random.pick(roots),
      true,
    );
    const { size } = pointeeOf(pointer.type);
    if (random.chance(0.8)) return pointer;
    const piece = random.pick(SCALARS.filter((scalar) => scalar.size <= size));
    return descend(
      b.op("pointer.cast", [pointer], {}, pointerTo(space, arrayOf(piece, size / piece.size))),
      true,
    );
  }

  for (let step = random.between(1, 5); step > 0; step--) {
    const [from, to] = [scalarPointer(), scalarPointer()];
    const sum = b.add(b.mul(b.load(own), 31), b.convert(b.load(from), u32));
    b.store(own, sum);
    b.store(to, b.convert(sum, pointeeOf(to.type)));
    const parts = random.list(4, 4, () => descend(either(roots[0]!, roots[1]!), false));
    const twin = parts.slice(1).find((part) => part.type === parts[0]!.type);
    if (!twin) continue;
    b.store(twin, b.load(parts[0]!));
    b.store(own, b.add(sum, b.convert(b.op("pointer.equal", [twin, parts[0]!]), u32)));
  }
  roots.forEach((root, index) => {
    b.store(buffers[index]!, b.load(root));
  });
  b.return();
  const contents = buffers.map(() =>
    Uint32Array.from({ length: Math.ceil(type.size / 4) }, () => random.word()),
  );
  return { module, contents };
}

it("resolvePointers and accessAsWords reach the same bytes, and leave the padding", () => {
  for (const seed of seeds(60)) {
    const { module, contents } = wanderingKernel(seed);
    const resolved = lowered(module, resolvePointers);
    const [expected, ...others] = [
      module,
      resolved,
      lowered(
        resolved,
        accessAsWords(() => true),
      ),
    ].map((version) => {
      const more = contents.map((words) => words.slice());
      return [run(version, { more }), more];
    });
    expect(others, `seed ${seed}`).toEqual([expected, expected]);
  }
});
