import { execFileSync } from "node:child_process";
import { describe, expect, it } from "vitest";
import { type PreprocessOptions, preprocess } from "../../../src/read/c/preprocess/preprocess.js";
import { lacks } from "../../support/needs.js";

function words(text: string, options: Partial<PreprocessOptions> = {}) {
  const tokens = preprocess(text, { name: "a.h", ...options }).slice(0, -1);
  return tokens.map((token) => token.text).join(" ");
}

const CASES: [what: string, text: string, expected: string][] = [
  ["self-reference", "#define a a b\n#define b a c\na b", "a a c a b c"],
  ["a name without arguments", "#define f(x) [x]\nf + f\n(1)", "f + [ 1 ]"],
  [
    "arguments from after an expansion",
    "#define f(x) x g\n#define g(y) f(y)\nf(1)(2)(3)",
    "1 2 g ( 3 )",
  ],
  ["nested commas", "#define f(a, b) b a\nf((1, 2), f(3, 4))", "4 3 ( 1 , 2 )"],
  ["a space before the parenthesis", "#define f (x) x\nf", "( x ) x"],
  [
    "pasting",
    "#define N 4\n#define j(a, b) a##b\n#define k(a, b) j(a, b)\nj(v, N) k(v, N) j(<, <=)",
    "vN v4 <<=",
  ],
  [
    "pasting nothing",
    "#define j(a, b, c) x a##b##c\nj(,,) j(1,,3) j(,2,) j(,,3)",
    "x x 13 x 2 x 3",
  ],
  ["strings", '#define s(x) #x\ns( a  +b "c\\n" )', '"a +b \\"c\\\\n\\""'],
  [
    "varying arguments",
    "#define p(f, ...) q(f, ##__VA_ARGS__)\np(1) p(1, 2, 3)",
    "q ( 1 ) q ( 1 , 2 , 3 )",
  ],
  ["joined lines and comments", "#define a 1 \\\n /* x\n */ 2 // \\\n 3\na b\\\nc", "1 2 bc"],
  [
    "skipped text",
    "#if 0\n#if 1/0\n#bad\n#else\nx\n#endif\n#elif 2 > 1\ny\n#elif 1/0\n#else\nz\n#endif",
    "y",
  ],
  ["defined", "#define A\n#define HAS defined(A)\n#if HAS && !defined B && C == 0\ny\n#endif", "y"],
  [
    "arithmetic",
    "#if -1 > 0u && -7 / 2 == -3 && (1 << 40) > 0 && 'a' == 97 && (1 || 1/0) ? 1 : 0\ny\n#endif",
    "y",
  ],
  ["line numbers", "__LINE__\n#line 40\n__LINE__\n#define L __LINE__\nL", "1 40 42"],
  ["#undef", "#define a 1\na\n#undef a\na", "1 a"],
];

it.each(CASES)("handles %s", (_, text, expected) => {
  expect(words(text)).toBe(expected);
});

describe.skipIf(lacks("cxx"))("GCC agrees", () => {
  it.each(CASES)("on %s", (_, input, expected) => {
    const output = execFileSync("g++", ["-E", "-P", "-w", "-x", "c", "-"], {
      input,
      encoding: "utf8",
    });
    expect(words(output)).toBe(expected);
  });
});

it("takes definitions from outside", () => {
  expect(words("A B F(2)", { defines: { A: true, B: "x + 1", "F(n)": "n * n" } })).toBe(
    "1 x + 1 2 * 2",
  );
});

it("includes files beside the one that names them, and once where they ask", () => {
  const includes = { "d/b.h": '#pragma once\nb\n#include "../c.h"', "c.h": "c" };
  expect(words('#define B "d/b.h"\n#include B\n#include <d/b.h>', { includes })).toBe(
    "#pragma b c",
  );
});

it.each([
  ["#if 1\nx", "a.h:1:2: this #if has no #endif"],
  ["\n#else", "a.h:2:2: this #else has no #if"],
  ["#if 1 +\n#endif", "a.h:1:7: expected an expression"],
  ["#define f(a) a\nf(1, 2)", "a.h:2:1: the macro"],
  ["#define f(a) a\nf(1", "never closed"],
  ["#define f(a, a) a", "cannot name this parameter"],
  ["#define j(a, b) a##b\nj(+, x)", "gives no single token"],
  ['#line 7 "other.h"\n#error no', "other.h:7:2: #error no\n  7 | #error no"],
])("rejects %j", (text, message) => {
  expect(() => words(text)).toThrow(message);
});

const doubling = (body: (before: string) => string) =>
  Array.from({ length: 60 }, (_, at) => `#define m${at + 1}(x) ${body(`m${at}`)}\n`).join("");

it.each([
  ["doubles its tokens", `#define m0(x)\n${doubling((m) => `${m}(x x)`)}m60(a)`],
  ["doubles one token", `#define m0(x) x\n${doubling((m) => `${m}(x##x)`)}m60(a)`],
  ["nests its arguments", `#define f(x) x\n${"f(".repeat(1000)}${")".repeat(1000)}`],
  ["includes itself", '#include "a.h"'],
])("stops a source that %s", (_, text) => {
  const error = expect.objectContaining({ code: "limit", file: "a.h" });
  expect(() => words(text, { includes: () => text })).toThrow(error);
});
