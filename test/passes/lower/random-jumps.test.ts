/** Programs that are little but jumps, with a record in each lane of where it went and with whom. */
import { expect, it } from "vitest";
import { Builder } from "../../../src/ir/builder.js";
import { TRUE } from "../../../src/ir/constants.js";
import type { Instruction, Module, Value } from "../../../src/ir/module.js";
import { walk } from "../../../src/ir/rewrite.js";
import { u32 } from "../../../src/ir/types.js";
import { useWarpOps } from "../../../src/passes/cuda/warp-ops.js";
import { flattenExits } from "../../../src/passes/lower/control/flatten-exits.js";
import { keepCasesTogether } from "../../../src/passes/lower/control/switch-selectors.js";
import { runOn } from "../../conformance/harness.js";
import { describeDevices } from "../../support/devices.js";
import { Random } from "../../support/random/source.js";
import { kernel, lowered, run, seeds } from "./support.js";

interface Enclosing {
  readonly construct: Instruction;
  /** A loop's count of iterations, with this one. */
  readonly trips?: Value;
}

function jumpingKernel(seed: number) {
  const random = new Random(seed);
  const module = kernel("", { size: random.pick([32, 41]) });
  const { region } = module.entry;
  region.body.pop();
  const [id, own] = region.body.map(({ result }) => result) as unknown as [Value, Value];
  const b = new Builder(region);
  const mixed = (x: Value, y: Value) => b.add(b.mul(b.xor(x, b.shr(x, 13)), 0x9e3779b1), y);
  const uniform = b.extract(b.op("groupId", []), 0);
  const draw = (state: Value, limit: number) => {
    const source = random.chance(0.2) ? uniform : mixed(state, id);
    return b.binary("rem", b.shr(b.mul(b.add(source, random.word()), 0x85ebca6b), 9), limit);
  };
  const jump = (state: Value, around: readonly Enclosing[]) => {
    if (around.length === 0 || random.chance(0.08)) return b.return();
    const { construct, trips } = random.pick(around);
    return trips && random.chance(0.5)
      ? b.continue(construct, [state, trips])
      : b.exit(construct, [state]);
  };
  let budget = 40;

  function arm(state: Value, around: readonly Enclosing[]) {
    const last = statements(state, around);
    return random.chance(0.3) ? jump(last, around) : [last];
  }

  function statement(state: Value, around: readonly Enclosing[]): Value {
    const inside = (construct: Instruction) => arm(state, [...around, { construct }]);
    const nests = around.length < 6 && budget-- > 0;
    const guard = () => b.if(b.eq(draw(state, 5), 0), [], () => jump(state, around));
    const loop = () => {
      return b.loop([state, b.constant(u32, 0)], [u32], ([carried, trip], construct) => {
        b.if(b.ge(trip!, 3), [], () => b.exit(construct, [carried!]));
        const trips = b.add(trip!, 1);
        return [statements(carried!, [...around, { construct, trips }]), trips];
      });
    };
    const [result = state] = random.weighted<readonly Value[]>([
      [2, () => [mixed(state, b.extract(b.op("subgroup.ballot", [TRUE]), 0))]],
      [3, guard],
      [nests && 2, () => b.if(b.eq(draw(state, 2), 0), [u32], inside, inside)],
      [nests && 2, () => b.block([u32], inside)],
      [
        nests && 1,
        () => b.switch(draw(state, 4), [[0], [1, 2]], [u32], (_, construct) => inside(construct)),
      ],
      [nests && 1, loop],
    ]);
    if (random.chance(0.7)) b.store(own, mixed(b.load(own), b.add(result, random.word())));
    return result;
  }

  function statements(initial: Value, around: readonly Enclosing[]) {
    let state = initial;
    for (let left = random.between(around.length === 0 ? 2 : 0, 4); left > 0; left--) {
      state = statement(state, around);
    }
    return state;
  }

  statements(id, []);
  b.return();
  return module;
}

it("flattenExits and useWarpOps keep each lane's path and company", () => {
  for (const seed of seeds(50)) {
    const module = jumpingKernel(seed);
    const expected = run(module);
    expect(run(lowered(module, flattenExits)), `flat ${seed}`).toEqual(expected);
    expect(run(lowered(module, useWarpOps, flattenExits)), `warp ${seed}`).toEqual(expected);
  }
});

/** What NVIDIA's Vulkan driver makes of a switch: lanes part by the value of the selector. */
function runSplittingCases(module: Module) {
  walk(module.entry.region, (construct) => {
    if (construct.op !== "switch") return;
    const { regions, attributes } = construct;
    const copies = attributes.cases.flatMap((values, index) => values.map(() => regions[index]));
    construct.regions = [...copies, regions.at(-1)];
    construct.attributes = { cases: attributes.cases.flat().map((value) => [value]) };
  });
  return run(module);
}

it.each([0, 3])(
  "keepCasesTogether keeps program %i right on a driver that splits cases",
  (seed) => {
    const expected = run(jumpingKernel(seed));
    expect(runSplittingCases(jumpingKernel(seed))).not.toEqual(expected);
    expect(runSplittingCases(lowered(jumpingKernel(seed), keepCasesTogether))).toEqual(expected);
  },
);

describeDevices((getDevice) => {
  it.each(seeds(4))("program %i keeps each lane's path and company", async (seed) => {
    const device = getDevice();
    const module = jumpingKernel(seed);
    const { subgroupSize } = device.info;
    const out = new Uint32Array(module.workgroupSize[0]);
    await runOn(device, module, { out }, { groups: [1, 1, 1], subgroupSize });
    expect([...out]).toEqual(run(module, { subgroupSize }));
  });
});
