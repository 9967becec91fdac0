import { expect, it } from "vitest";
import { u32 } from "../../src/ir/types.js";
import { apply } from "../../src/write/wasm/arithmetic.js";
import { op, Register } from "../../src/write/wasm/code.js";
import { Frame } from "../../src/write/wasm/frame.js";
import { Gang, type Lanes, literal, scalar } from "../../src/write/wasm/gang.js";

const variable = () => scalar(u32, new Register("i32"));

/** Whether the code of a division also stores its result. */
function storesResult(name: "div" | "rem", divisor: Lanes) {
  const gang = new Gang(4, 1, new Frame(0, 4));
  const [result] = apply(gang, name, variable(), divisor).parts;
  const tokens = (gang.code as unknown[]).flat(Infinity);
  return tokens.some((token, at) => token === result && tokens[at + 1] === op("i32.store"));
}

// Otherwise V8 moves it down to its first use, and so repeats it in each round of a later loop.
it.each(["div", "rem"] as const)("gives a %s by a variable a use where it stands", (name) => {
  expect(storesResult(name, variable())).toBe(true);
  expect(storesResult(name, literal(u32, 7))).toBe(false);
});
