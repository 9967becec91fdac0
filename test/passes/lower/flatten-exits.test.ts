import { describe, expect, it } from "vitest";
import type { Region } from "../../../src/ir/module.js";
import { verify } from "../../../src/ir/verify.js";
import { FLAT_EXITS, flattenExits } from "../../../src/passes/lower/control/flatten-exits.js";
import { bodyOf, count, expectSameMeaning, kernel, lines } from "./support.js";

const CONDITIONS = `%a: bool = lt %id, u32(2)
%b: bool = gt %id, u32(0)`;

function flattened(body: string) {
  return bodyOf(expectSameMeaning(kernel(`${CONDITIONS}\n${body}`), [flattenExits])).slice(2);
}

function depthOf({ body }: Region): number {
  return body.reduce(
    (most, { regions }) => Math.max(most, ...regions.map((r) => depthOf(r) + 1)),
    0,
  );
}

describe("flattenExits", () => {
  it("turns an early exit into the opposite branch", () => {
    const body = `block ^skip {
        if %a {
          exit ^skip
        }
        store %own, u32(1)
      }
      %old: u32 = atomic.add %own, u32(2) [scope device, order relaxed]`;
    expect(flattened(body)).toEqual(
      lines(`%0: bool = not %a
      if %0 {
        store %own, u32(1)
      }
      %old: u32 = atomic.add %own, u32(2) [scope device, order relaxed]`),
    );
  });

  it("returns from a block that ends the kernel", () => {
    const body = "block ^end {\nif %a {\nexit ^end\n}\nstore %own, u32(1)\n}";
    expect(flattened(body)).toEqual(lines("if %a {\nreturn\n}\nstore %own, u32(1)"));
  });

  it("needs no flag for a search that returns from its loop", () => {
    const body = `%found: u32 = block ^search {
        loop ^each %i: u32 = u32(0) {
          %end: bool = eq %i, u32(4)
          if %end {
            exit ^each
          }
          %hit: bool = eq %i, %id
          if %hit {
            exit ^search %i
          }
          %next: u32 = add %i, u32(1)
          continue %next
        }
        exit u32(99)
      }
      store %own, %found`;
    expect(flattened(body)).toEqual(
      lines(`%found: u32 = loop ^loop %i: u32 = u32(0) {
        %end: bool = eq %i, u32(4)
        if %end {
          exit ^loop u32(99)
        }
        %hit: bool = eq %i, %id
        if %hit {
          exit ^loop %i
        }
        %next: u32 = add %i, u32(1)
        continue %next
      }
      store %own, %found`),
    );
  });

  it("breaks from a loop that runs once where two paths reach the rest", () => {
    const body = `%r: u32 = block ^call {
        if %a {
          if %b {
            exit ^call u32(1)
          }
        }
        %twice: u32 = add %id, %id
        exit %twice
      }
      store %own, %r`;
    expect(flattened(body)).toEqual(
      lines(`%r: u32 = loop ^loop {
        if %a {
          if %b {
            exit ^loop u32(1)
          }
        }
        %twice: u32 = add %id, %id
        exit %twice
      }
      store %own, %r`),
    );
  });

  it("flags a break from inside a switch, and lets a continue through", () => {
    const body = `%r: u32 = loop ^each %i: u32 = %id {
        %next: u32 = add %i, u32(1)
        switch %i {
          case 3, 9 {
            exit ^each %next
          }
          case 1 {
            continue ^each u32(6)
          }
          default {
          }
        }
        continue %next
      }
      store %own, %r`;
    const text = flattened(body);
    expect(text).toContain("%breaking: bool = switch %i {");
    expect(text).toContain("continue ^loop u32(6)");
    expect(text.slice(text.indexOf("if %breaking {"))[1]).toBe("exit ^loop %next");
  });

  it("copes with a switch that is left only by a break and by an early exit", () => {
    const body = `loop ^each {
        block ^skip {
          switch %id {
            case 1 {
              exit ^each
            }
            default {
              exit ^skip
            }
          }
        }
        store %own, u32(1)
        exit ^each
      }`;
    expect(flattened(body).filter((line) => line.includes("bool = switch"))).toHaveLength(1);
  });

  it("keeps a long run of early exits flat", () => {
    const guards = Array.from({ length: 600 }, (_, n) => {
      return `%c${n}: bool = eq %id, u32(${n + 3})\nif %c${n} {\nexit ^call u32(${n})\n}`;
    });
    const body = `%r: u32 = block ^call {\n${guards.join("\n")}\nexit u32(7)\n}\nstore %own, %r`;
    const module = expectSameMeaning(kernel(body), [flattenExits]);
    expect(depthOf(module.entry.region)).toBe(2);
    expect(count(module, "if")).toBe(600);
  });

  it("has a property that rejects a break through a switch", () => {
    const module = kernel("loop ^each {\nswitch %id {\ndefault {\nexit ^each\n}\n}\n}");
    expect(() => verify(module, [FLAT_EXITS])).toThrow(/flat-exits/);
  });
});
