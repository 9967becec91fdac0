/**
 * Writes random functions of `(t, { x, out })` that mean the same as kernels and as plain
 * JavaScript: all arithmetic is cut to i32, and every loop is bounded.
 */

/** What such a function needs of `t` on the host. */
export const HOST_BUILTINS = {
  i32: (value: number) => value | 0,
  range: (end: number) => Array.from({ length: end }, (_, index) => index),
};

export const INPUTS = 6;
export const OUTPUTS = 16;

const VARIABLES = ["a", "b", "c", "r[0]", "r[1]", "r[2]", "o.p", "o.q"];

interface Context {
  readonly depth: number;
  readonly counters: readonly string[];
  readonly jumps: readonly string[];
  readonly callees: readonly string[];
}

export function randomKernel(seed: number): string {
  let state = Math.imul(seed + 1, 0x9e3779b9);
  let names = 0;
  const below = (limit: number) => {
    state = (Math.imul(state, 1664525) + 1013904223) | 0;
    return Math.floor(((state >>> 8) / 2 ** 24) * limit);
  };
  const pick = <T>(options: readonly T[]) => options[below(options.length)]!;
  const deeper = (context: Context, changes: Partial<Context> = {}) => {
    return { ...context, depth: context.depth - 1, ...changes };
  };

  function expression(context: Context, depth = 2): string {
    const part = () => expression(context, depth - 1);
    const leaves = [
      () => pick([...VARIABLES, ...context.counters]),
      () => pick(VARIABLES),
      () => `x[${below(INPUTS)}]`,
      () => `(${below(12) - 3})`,
    ];
    if (depth === 0) return pick(leaves)();
    return pick([
      ...leaves,
      () => `(${part()} ${pick(["+", "-"])} ${part()} | 0)`,
      () => `(${part()} ${pick(["&", "|", "^"])} ${part()})`,
      () => `(${part()} ${pick(["<<", ">>"])} ${below(5)})`,
      () => `Math.${pick(["imul", "min", "max"])}(${part()}, ${part()})`,
      () => `(${condition(context, depth - 1)} ? ${part()} : ${part()})`,
      () => `(${pick(VARIABLES)} = ${part()})`,
      () => (context.callees.length > 0 ? `${pick(context.callees)}(${part()})` : part()),
    ])();
  }

  function condition(context: Context, depth = 1): string {
    const operand = () => expression(context, Math.min(depth, 1));
    const comparison = () => `${operand()} ${pick(["<", "<=", "===", "!==", ">"])} ${operand()}`;
    const leaves = [comparison, comparison, () => `(${operand()} & 1) === 1`, () => "flag"];
    if (depth === 0) return pick(leaves)();
    const part = () => `(${condition(context, depth - 1)})`;
    return pick([
      ...leaves,
      () => `${part()} ${pick(["&&", "||"])} ${part()}`,
      () => `!${part()}`,
    ])();
  }

  function block(context: Context): string {
    return `{\n${Array.from({ length: 1 + below(3) }, () => statement(context)).join("\n")}\n}`;
  }

  function loop(context: Context): string {
    const [i, label] = [`i${names++}`, `l${names++}`];
    const jumps = [...context.jumps, "break", "continue", `break ${label}`, `continue ${label}`];
    const body = block(deeper(context, { jumps, counters: [...context.counters, i] }));
    const bound = `(x[${below(INPUTS)}] & 3)`;
    return pick([
      `${label}: for (let ${i} = 0; ${i} < ${bound}; ${i}++) ${body}`,
      `${label}: for (let ${i} = 0; ${i} < 2; ${i}++) ${body}`,
      `${label}: for (const ${i} of t.range(${bound})) ${body}`,
      `${label}: for (const ${i} of [1, 2]) ${body}`,
      `{ let ${i} = t.i32(0); ${label}: while (true) { if (${i}++ > ${bound}) break; ${body} } }`,
      `{ let ${i} = t.i32(0); ${label}: do ${body} while (++${i} < ${bound}); }`,
    ]);
  }

  function switchStatement(context: Context): string {
    const inner = deeper(context, { jumps: [...context.jumps, "break"] });
    const ending = below(2) === 0 ? () => "break;" : () => pick(["break;", ""]);
    const labels = ["case 0:", "case 1: case 2:"].toSpliced(
      below(3),
      0,
      pick(["default:", "case 3:"]),
    );
    const cases = labels.map((label) => `${label} ${statement(inner)} ${ending()}`);
    return `switch (${expression(context, 1)} & 3) {\n${cases.join("\n")}\n}`;
  }

  function statement(context: Context): string {
    const simple = [
      () => `${pick(VARIABLES)} = ${expression(context)};`,
      () => `${pick(VARIABLES)} ^= ${expression(context)};`,
      () => `[${pick(VARIABLES)}, ${pick(VARIABLES)}] = [${pick(VARIABLES)}, ${pick(VARIABLES)}];`,
      () => `flag = ${pick(["true", "false", condition(context)])};`,
      () => `out[0] = Math.imul(out[0], 31) ^ ${expression(context)};`,
      () => `pair = ${pick([`[pair[1], t.i32(${expression(context, 1)})]`, "pair.toReversed()"])};`,
      () => `if (${condition(context)}) ${pick(context.jumps)};`,
    ];
    if (context.depth === 0) return pick(simple)();
    const inner = deeper(context);
    return pick([
      ...simple,
      () => `if (${condition(context)}) ${block(inner)}`,
      () => `if (${condition(context)}) ${block(inner)} else ${block(inner)}`,
      () => `if (${condition(context)}) { ${statement(inner)} ${pick(context.jumps)}; }`,
      () => loop(context),
      () => loop(context),
      () => loop(context),
      () => switchStatement(context),
    ])();
  }

  const helper = {
    depth: 1,
    counters: ["v"],
    jumps: ["return v", "return 3", "return a"],
    callees: [],
  };
  const main = { depth: 3, counters: [], jumps: ["break all"], callees: ["f"] };
  const results = [...VARIABLES, "pair[0]", "pair[1]", "flag ? 1 : 0"];
  return `(t, { x, out }) => {
    let a = x[0], b = x[1], c = t.i32(2), flag = false, pair = [x[4], x[5]];
    const r = [x[2], x[3], t.i32(0)], o = { p: x[4], q: x[5] };
    const f = (v) => { ${block(helper)} return ${expression(helper)}; };
    all: { ${block(main)} ${block(main)} }
    ${results.map((result, index) => `out[${index + 1}] = ${result};`).join(" ")}
  }`;
}
