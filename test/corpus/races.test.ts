import { expect, it } from "vitest";
import { ByteHistory } from "../../scripts/corpus/races.js";
import { Random } from "../support/random/source.js";

it("finds the first conflict that comparing every pair of writes finds", () => {
  const random = new Random(1);
  let races = 0;
  for (let round = 0; round < 2000; round++) {
    const history = new ByteHistory(0);
    const earlier = [];
    let [workgroup, phase] = [0, 0];
    for (let step = 0; step < 12; step++) {
      if (random.chance(0.05)) workgroup++;
      if (random.chance(0.3)) phase++;
      const invocation = random.chance(0.7) ? 0 : random.below(4);
      const value = random.chance(0.7) ? 0 : random.below(4);
      const conflict = earlier.some((other) => {
        const ordered = other.invocation === invocation || other.phase < phase;
        return other.value !== value && !(other.workgroup === workgroup && ordered);
      });
      expect(history.write({ workgroup, invocation, phase }, value)).toBe(!conflict);
      earlier.push({ workgroup, invocation, phase, value });
      if (!conflict) continue;
      races++;
      break;
    }
  }
  expect(races).toBeGreaterThan(500);
  expect(races).toBeLessThan(1900);
});

it("lets a read see a write only if it is sure to", () => {
  const by = (invocation, phase = 0) => ({ workgroup: 0, invocation, phase });
  const history = new ByteHistory(0);
  history.write(by(0), 5);
  expect(history.read(by(0), 5)).toBe(true);
  expect(history.read(by(1), 5)).toBe(false);
  expect(history.read(by(1, 1), 5)).toBe(true);
  expect(history.write(by(2, 1), 6)).toBe(false);
});
