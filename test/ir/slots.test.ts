import { expect, test } from "vitest";
import { TRUE } from "../../src/ir/constants.js";
import { Local } from "../../src/ir/module.js";
import { SlotMap } from "../../src/ir/slots.js";
import { u32 } from "../../src/ir/types.js";

const newLocal = () => new Local(u32, undefined);

test("a key does not find the entry of another with the same slot", () => {
  const [first, second] = [newLocal(), newLocal()];
  const map = new SlotMap<Local, string>();
  map.set(first, "old");
  map.set(first, "new");
  expect(second.slot).toBe(first.slot);
  expect([first, second, TRUE].map((key) => map.find(key))).toEqual(["new", undefined, undefined]);
});

test("siblings hold the same keys, put in in any order", () => {
  const locals = [newLocal(), newLocal(), newLocal()];
  const numbers = new SlotMap<Local, number>();
  const names = numbers.sibling<string>();
  names.set(locals[2]!, "last");
  for (const [index, local] of locals.entries()) numbers.set(local, index);
  names.set(locals[1]!, "middle");
  expect(locals.map((local) => numbers.get(local))).toEqual([0, 1, 2]);
  expect(locals.map((local) => names.get(local))).toEqual([undefined, "middle", "last"]);
});
