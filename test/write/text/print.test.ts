import { describe, expect, it } from "vitest";
import { parseModule } from "../../../src/ir/text/parse.js";
import { typeName } from "../../../src/ir/types.js";
import {
  assignment,
  atom,
  call,
  compare,
  infix,
  prefix,
  subscript,
} from "../../../src/write/text/expression.js";
import { Names } from "../../../src/write/text/names.js";
import { printBody } from "../../../src/write/text/print.js";

const OPERATORS = { add: "+", sub: "-", mul: "*", and: "&", or: "|", shl: "<<" };

/** In WGSL's manner, which is the least like C. */
function print(body) {
  const { entry } = parseModule(`heddle-ir 1
    global @data: ptr<storage, array<u32>> binding(0, 0)
    kernel @main workgroup_size(1, 1, 1) {
      %0: u32 = localIndex
      %1: ptr<storage, u32> = element @data, %0
      ${body}
    }`);
  const lines = printBody(entry.region, {
    names: new Names((name) => name === "let"),
    syntax: {
      condition: (text) => text,
      forever: "loop",
      caseLabels: (labels) => (labels.length > 0 ? `case ${labels.join(", ")}` : "default"),
      casesFallThrough: false,
      unrollHint: () => undefined,
    },
    declare: ({ name, mutable, initial }) => `${mutable ? "var" : "let"} ${name} = ${initial.text}`,
    constant: (value) =>
      atom(value.kind === "scalar" ? String(value.value) : `${typeName(value.type)}()`),
    global: ({ name }) => atom(name),
    discard: ({ text }) => `_ = ${text}`,
    placement: ({ op }) => (op === "localIndex" ? "inPlace" : undefined),
    spell({ op }, [first, second]) {
      if (op === "localIndex") return atom("index");
      if (op === "element") return subscript(first, second);
      if (op === "load") return first;
      if (op === "store") return assignment(first, second);
      if (op === "lt") return compare(first, "<", second, true);
      return OPERATORS[op] ? infix(first, OPERATORS[op], second) : call(op, first);
    },
  });
  return `\n${lines.join("\n")}\n`;
}

describe("the shared printer", () => {
  it("nests a load, but never past a store", () => {
    expect(
      print(`%2: u32 = load %1
        %3: u32 = load %1
        %4: u32 = add %3, u32(1)
        store %1, %4
        store %1, %2`),
    ).toMatchInlineSnapshot(`
      "
        let v0 = data[index];
        data[index] += 1;
        data[index] = v0;
      "
    `);
  });

  it("makes a for loop, and swaps carried values through one temporary", () => {
    expect(
      print(`%x.1: u32 = loop ^l %i: u32 = u32(0), %x: u32 = u32(3), %y: u32 = u32(8) {
          %2: bool = lt %i, u32(3)
          if %2 {
          } else {
            exit ^l %x
          }
          %3: u32 = add %i, u32(1)
          continue %3, %y, %x
        }
        store %1, %x.1`),
    ).toMatchInlineSnapshot(`
      "
        var x = 3;
        var y = 8;
        for (var i = 0; i < 3; i += 1) {
          let next_x = y;
          y = x;
          x = next_x;
        }
        data[index] = x;
      "
    `);
  });

  it("keeps one variable through a chain of branches and a switch", () => {
    expect(
      print(`%let: u32 = load %1
        %2: bool = lt %0, u32(1)
        %3: u32 = if %2 {
          %4: u32 = mul %let, u32(2)
          exit %4
        } else {
          %5: bool = lt %0, u32(2)
          %6: u32 = if %5 {
            exit u32(7)
          } else {
            exit %let
          }
          exit %6
        }
        %7: u32 = switch %0 {
          case 1, 2 {
            exit u32(5)
          }
          default {
            exit %3
          }
        }
        store %1, %7`),
    ).toMatchInlineSnapshot(`
      "
        var let_1 = data[index];
        if index < 1 {
          let_1 *= 2;
        } else if index < 2 {
          let_1 = 7;
        }
        switch index {
          case 1, 2 {
            let_1 = 5;
          }
          default {
          }
        }
        data[index] = let_1;
      "
    `);
  });

  it("puts parentheses wherever WGSL wants them", () => {
    const [a, b, c] = ["a", "b", "c"].map(atom);
    expect(infix(infix(a, "&", b), "|", c).text).toBe("(a & b) | c");
    expect(infix(infix(a, "|", b), "|", c).text).toBe("a | b | c");
    expect(infix(infix(a, "+", b), "<<", c).text).toBe("(a + b) << c");
    expect(infix(a, "-", infix(b, "-", c)).text).toBe("a - (b - c)");
    expect(infix(infix(a, "&&", b), "||", c).text).toBe("(a && b) || c");
    expect(prefix("-", atom("-1")).text).toBe("-(-1)");
    expect(call("f", infix(a, "<", b), infix(b, ">", c)).text).toBe("f((a < b), b > c)");
  });

  it("makes a unique identifier of any name", () => {
    const names = new Names((name) => name === "if" || name.startsWith("gl_"));
    const wanted = ["größe", "a.b", "a_b", "if", "gl_x", "__x__", "2d", "名", "f(u1;", "*/ x\n#y"];
    expect(wanted.map((name) => names.claim(name, "v")).join(" ")).toBe(
      "gro_e a_b a_b_1 if_1 v_gl_x_1 x v2d v0 f x_y",
    );
  });
});
