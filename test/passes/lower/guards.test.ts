import { describe, expect, it } from "vitest";
import { walk } from "../../../src/ir/rewrite.js";
import { defineEdgeCases } from "../../../src/passes/lower/guards/edge-cases.js";
import { guardBounds, guardBoundsWith } from "../../../src/passes/lower/guards/guard-bounds.js";
import { zeroWorkgroupMemory } from "../../../src/passes/lower/memory/zero-workgroup.js";
import { bodyOf, count, kernel, lines, lowered, run } from "./support.js";

describe("defineEdgeCases", () => {
  it("guards only what the operands leave open", () => {
    const module = kernel(`%x: u32 = load %own
      %s: i32 = bitcast %x
      %a: u32 = div %id, %x
      %b: i32 = rem %s, i32(3)
      %c: u32 = shl %x, %id
      %d: u32 = shl %id, %x
      %e: u32 = extractBits %x, %id, u32(24)
      %f: u32 = div %x, %x [unchecked]`);
    expect(bodyOf(lowered(module, defineEdgeCases())).slice(2)).toEqual(
      lines(`%0: u32 = max %x, u32(1)
      %a: u32 = div %id, %0 [unchecked]
      %b: i32 = rem %s, i32(3) [unchecked]
      %c: u32 = shl %x, %id [unchecked]
      %1: u32 = and %x, u32(31)
      %d: u32 = shl %id, %1 [unchecked]
      %e: u32 = extractBits %x, %id, u32(24) [unchecked]
      %f: u32 = div %x, %x [unchecked]`),
    );
  });

  it("leaves what the target defines", () => {
    const module = kernel("%x: u32 = load %own\n%a: u32 = div %id, %x\n%b: u32 = shl %id, %x");
    expect(
      bodyOf(lowered(module, defineEdgeCases({ division: true, shifts: () => true }))),
    ).toEqual(bodyOf(module));
  });
});

describe("guardBounds", () => {
  const declarations = `global @tile: ptr<workgroup, array<u32, 16>>
    global @data: ptr<storage, array<u32>> binding(0, 1)`;
  const guarded = (body: string) => lowered(kernel(body, { declarations }), guardBounds);
  const guardsIn = (body: string) => count(guarded(body), "min");
  const touch = (index: string) =>
    `%cell: ptr<workgroup, u32> = element @tile, ${index}\nstore %cell, u32(1)`;
  const loop = (type: string, start: number, test: string, step: string) => {
    return `loop ^each %i: ${type} = ${type}(${start}) {
      %more: bool = ${test}
      if %more {
      } else {
        exit ^each
      }
      ${touch("%i")}
      %next: ${type} = ${step}
      continue %next
    }`;
  };

  it.each([
    ["the local index", touch("%id")],
    ["a sum", `%i: u32 = add %id, u32(8)\n${touch("%i")}`],
    ["a mask", `%x: u32 = load %own\n%i: u32 = and %x, u32(15)\n${touch("%i")}`],
    [
      "a tested index",
      `%x: u32 = load %own\n%in: bool = lt %x, u32(16)\nif %in {\n${touch("%x")}\n}`,
    ],
    ["a rising counter", loop("i32", 0, "lt %i, i32(16)", "add %i, i32(1)")],
    ["a falling counter", loop("i32", 15, "ge %i, i32(0)", "sub %i, i32(1)")],
    ["a halving counter", loop("u32", 8, "gt %i, u32(0)", "shr %i, u32(1)")],
  ])("proves %s in range", (_, body) => {
    expect(guardsIn(body)).toBe(0);
  });

  it.each([
    ["one too many", `%i: u32 = add %id, u32(9)\n${touch("%i")}`],
    ["a difference that wraps", `%i: u32 = sub %id, u32(1)\n${touch("%i")}`],
    [
      "a signed index tested above only",
      `%x: u32 = load %own\n%s: i32 = bitcast %x\n%in: bool = lt %s, i32(16)\nif %in {\n${touch("%s")}\n}`,
    ],
    [
      "an index after its test",
      `%x: u32 = load %own\n%in: bool = lt %x, u32(16)\nif %in {\n}\n${touch("%x")}`,
    ],
    ["an inclusive bound", loop("i32", 0, "le %i, i32(16)", "add %i, i32(1)")],
    ["a counter that wraps", loop("i8", 0, "lt %i, i8(16)", "add %i, i8(120)")],
    ["an unsigned counter that passes zero", loop("u32", 15, "ge %i, u32(0)", "sub %i, u32(1)")],
  ])("clamps %s", (_, body) => {
    expect(guardsIn(body)).toBe(1);
  });

  it("skips accesses past the end of a buffer, even an empty one", () => {
    const module = guarded(`%cell: ptr<storage, u32> = element @data, %id
      %old: u32 = atomic.add %cell, u32(1) [scope device, order relaxed]
      store %own, %old`);
    expect(count(module, "if")).toBe(1);
    const data = Uint32Array.of(5, 6);
    expect(run(module, { more: [data] })).toEqual([5, 6, 0, 0, 0, 0, 0, 0]);
    expect([...data]).toEqual([6, 7]);
    expect(run(module, { more: [new Uint32Array(0)] })).toEqual(Array(8).fill(0));
  });

  it("trusts a test against the buffer's own length, and no other's", () => {
    const tested = (buffer: string) => {
      return guarded(`%n: u32 = arrayLength ${buffer}
        %past: bool = ge %id, %n
        if %past {
          return
        }
        %cell: ptr<storage, u32> = element @data, %id
        store %cell, %id`);
    };
    expect([count(tested("@data"), "if"), count(tested("@out"), "if")]).toEqual([1, 2]);
  });

  it("clamps into an array of buffers once it knows how many there are", () => {
    const module = kernel("%one: ptr<storage, u32> = element @many, %id\nstore %one, %id", {
      declarations: "global @many: ptr<storage, buffers<u32>> binding(0, 1)",
    });
    expect(bodyOf(lowered(module, guardBounds))).toEqual(bodyOf(module));
    expect(bodyOf(lowered(module, guardBoundsWith({ bufferCount: () => 3 })))[0]).toBe(
      "%0: u32 = min %id, u32(2)",
    );
  });

  it("gives the guard the place of its access", () => {
    const module = guarded(`%x: u32 = load %own\n${touch("%x")}`);
    const places = new Map<string, number | undefined>();
    walk(module.entry.region, ({ op, location }) => places.set(op, location?.line));
    expect(places.get("min")).toBe(places.get("element"));
    expect(places.get("min")).toBeGreaterThan(0);
  });
});

describe("zeroWorkgroupMemory", () => {
  it.each([1, 8, 15, 64])("zeroes nested arrays with %i invocations", (size) => {
    const declarations =
      "global @grid: ptr<workgroup, array<array<vec2<u32>, 3>, 5>> = array<array<vec2<u32>, 3>, 5>(zero)";
    const reads = Array.from({ length: 15 }, (_, n) => {
      return `%r${n}: ptr<workgroup, array<vec2<u32>, 3>> = element @grid, u32(${n % 5})
        %p${n}: ptr<workgroup, vec2<u32>> = element %r${n}, u32(${n % 3})
        %v${n}: vec2<u32> = load %p${n}
        %y${n}: u32 = extract %v${n} [index 1]
        %o${n}: u32 = atomic.or %own, %y${n} [scope device, order relaxed]`;
    });
    const module = lowered(kernel(reads.join("\n"), { size, declarations }), zeroWorkgroupMemory);
    expect(module.globals.filter((global) => global.initializer)).toEqual([]);
    expect(run(module)).toEqual(Array(size).fill(0));
    expect(count(module, "barrier")).toBe(1);
  });

  it("leaves memory without an initialiser alone", () => {
    const module = kernel("store @cell, %id", {
      declarations: "global @cell: ptr<workgroup, u32>",
    });
    expect(count(lowered(module, zeroWorkgroupMemory), "barrier")).toBe(0);
  });
});
