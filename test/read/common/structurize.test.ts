import fc from "fast-check";
import { describe, expect, it } from "vitest";
import type { FlowBlock } from "../../../src/read/common/flow-graph.js";
import { type Label, type Statement, structurize } from "../../../src/read/common/structurize.js";

function show(statements: Statement[]): string {
  const parts = statements.map((statement) => {
    if (statement.kind === "edge") return "";
    if (statement.kind === "code") return `${statement.block}`;
    if ("label" in statement) return `${statement.kind}:${statement.label.target}`;
    const bodies = "arms" in statement ? statement.arms : [statement.body];
    const name = statement.kind + (statement.exit ? `:${statement.exit.target}` : "");
    return name + bodies.map((body) => `{${show(body)}}`).join("");
  });
  return parts.filter((part) => part !== "").join(" ");
}

const to = (...successors: number[]) => ({ successors });
const shape = (...blocks: FlowBlock[]) => show(structurize(blocks, 100));

describe("shapes", () => {
  it("needs no block for a selection", () => {
    expect(shape({ ...to(1, 2), merge: 3 }, to(3), to(3), to())).toBe("0 if{1}{2} 3");
  });

  it("keeps the code after a marked selection out of its only live arm", () => {
    expect(shape({ ...to(1, 2), merge: 3 }, to(), to(3), to())).toBe("0 if{1}{2} 3");
  });

  it("gives a counted loop no block, with or without markers", () => {
    const expected = "0 loop:5{1 2 if{}{exit:5} 3 4} 5";
    const header = { ...to(2), merge: 5, continueTarget: 4 };
    expect(shape(to(1), header, to(3, 5), to(4), to(1), to())).toBe(expected);
    expect(shape(to(1), to(2), to(3, 5), to(4), to(1), to())).toBe(expected);
  });

  it("puts a continue target after a block", () => {
    const header = { ...to(2, 6), merge: 6, continueTarget: 5 };
    expect(shape(to(1), header, { ...to(3, 4), merge: 4 }, to(5), to(5), to(1), to())).toBe(
      "0 loop:6{1 block:5{if{}{exit:6} 2 if{3 exit:5}{} 4} 5} 6",
    );
  });

  it("keeps the code before a break inside a marked loop", () => {
    const header = { ...to(2, 3), merge: 4, continueTarget: 3 };
    expect(shape(to(1), header, to(4), to(1), to())).toBe("0 loop:4{1 if{2 exit:4}{} 3} 4");
  });

  it("lowers fallthrough to nested blocks", () => {
    expect(shape({ ...to(3, 1, 2), isSwitch: true, merge: 3 }, to(2), to(3), to())).toBe(
      "0 block:3{switch{exit:3}{1}{} 2} 3",
    );
  });

  it("refuses a loop with two entries", () => {
    expect(() => shape(to(1, 2), to(2), to(1, 3), to())).toThrow("irreducible");
  });

  it("refuses deep nesting, and takes long runs", () => {
    const count = 20_000;
    const run = Array.from({ length: count }, (_, i) => to(i + 1, count + 1));
    expect(() => shape(...run, to(count + 1), to())).toThrow("nested more than 100 deep");
    const guards = Array.from({ length: count }, (_, i) => (i % 2 ? to() : to(i + 1, i + 2)));
    expect(shape(...guards, to())).toMatch(/^0 if\{1\}\{\} 2 if\{3\}/);
  });
});

/** The first blocks that run, when `choose` picks each branch. */
function runGraph(blocks: FlowBlock[], choose: () => number) {
  const trace = [0];
  while (trace.length < 60) {
    const { successors } = blocks[trace.at(-1)!];
    if (successors.length === 0) break;
    trace.push(successors[successors.length === 1 ? 0 : choose() % successors.length]);
  }
  return trace;
}

function runStatements(blocks: FlowBlock[], choose: () => number) {
  const trace: number[] = [];
  function run(statements: Statement[]): Label | "stop" | undefined {
    for (const statement of statements) {
      if ("label" in statement) return statement.label;
      if (statement.kind === "edge") {
        expect(statement.from).toBe(trace.at(-1));
      } else if (statement.kind === "code") {
        trace.push(statement.block);
        if (trace.length === 60 || blocks[statement.block].successors.length === 0) return "stop";
      } else {
        let left = run(
          "arms" in statement ? statement.arms[choose() % statement.arms.length] : statement.body,
        );
        while (statement.kind === "loop" && (left === undefined || left === statement.repeat)) {
          left = run(statement.body);
        }
        if (left !== undefined && left !== statement.exit) return left;
      }
    }
    return undefined;
  }
  run(structurize(blocks, 100));
  return trace;
}

/** Hecht and Ullman's test: drop self-loops, and fold blocks into their only predecessor. */
function isReducible(blocks: FlowBlock[]) {
  const edges = new Map([[0, new Set(blocks[0].successors)]]);
  for (const targets of edges.values()) {
    for (const block of targets) {
      if (!edges.has(block)) edges.set(block, new Set(blocks[block].successors));
    }
  }
  for (let size = -1; size !== edges.size; ) {
    size = edges.size;
    for (const [block, targets] of edges) {
      targets.delete(block);
      const sources = [...edges.values()].filter((from) => from.has(block));
      if (block === 0 || sources.length !== 1) continue;
      sources[0].delete(block);
      for (const target of targets) sources[0].add(target);
      edges.delete(block);
    }
  }
  return edges.size === 1;
}

it("follows the same path as any reducible graph, and refuses every other", () => {
  const graphs = fc.integer({ min: 1, max: 12 }).chain((count) => {
    const successors = fc.uniqueArray(fc.noBias(fc.nat(count - 1)), { maxLength: 3 });
    const block = successors.map((successors) => ({ successors, isSwitch: successors.length > 2 }));
    return fc.array(block, { minLength: count, maxLength: count });
  });
  const property = fc.property(
    graphs,
    fc.array(fc.nat(5), { minLength: 60, maxLength: 60 }),
    (blocks, choices) => {
      const chooser =
        (at = 0) =>
        () =>
          choices[at++];
      if (isReducible(blocks)) {
        expect(runStatements(blocks, chooser())).toEqual(runGraph(blocks, chooser()));
      } else expect(() => structurize(blocks, 100)).toThrow("irreducible");
    },
  );
  fc.assert(property, { seed: 1, numRuns: 1000 });
});
