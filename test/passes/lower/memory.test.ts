import { describe, expect, it } from "vitest";
import { splitLaunch } from "../../../src/devices/webgpu/split-launch.js";
import type { Builder } from "../../../src/ir/builder.js";
import { constant } from "../../../src/ir/constants.js";
import { typeName, u32, vectorOf } from "../../../src/ir/types.js";
import { accessAsWords } from "../../../src/passes/lower/memory/access-as-words.js";
import { emulateFloatAtomics } from "../../../src/passes/lower/memory/float-atomics.js";
import {
  type SplitBinding,
  splitBufferArrays,
} from "../../../src/passes/lower/memory/split-buffer-arrays.js";
import { resolvePointers } from "../../../src/passes/lower/pointers/resolve-pointers.js";
import { cleanUp } from "../../../src/passes/optimize.js";
import { foldGrid } from "../../../src/passes/wgsl/fold-grid.js";
import { interpret } from "../../support/interpret.js";
import { bodyOf, count, expectSameMeaning, kernel, lowered, run } from "./support.js";

const ramp = (words: number) => () => [
  Uint32Array.from({ length: words }, (_, n) => (n + 1) * 0x01030507),
];
const ODD = "%bit: u32 = and %id, u32(1)\n%odd: bool = ne %bit, u32(0)";
const RELAXED = "[scope device, order relaxed]";
const MEET = "barrier [execution workgroup, scope workgroup, memory workgroup]";

describe("resolvePointers", () => {
  const DATA = "global @data: ptr<storage, array<u32>> binding(0, 1)";
  const resolved = (body: string, declarations = DATA) => {
    return expectSameMeaning(
      kernel(body, { declarations }),
      [resolvePointers, ...cleanUp],
      ramp(64),
    );
  };

  it("walks one array with a plain index", () => {
    const module = resolved(`%start: ptr<storage, u32> = element @data, %id [unchecked]
      %end: ptr<storage, u32> = element @data, u32(12) [unchecked]
      %sum: u32 = loop ^each %p: ptr<storage, u32> = %start, %total: u32 = u32(0) {
        %done: bool = pointer.equal %p, %end
        if %done {
          exit ^each %total
        }
        %x: u32 = load %p
        %more: u32 = add %total, %x
        %next: ptr<storage, u32> = pointer.offset %p, i32(1) [stride 4]
        continue %next, %more
      }
      store %own, %sum`);
    expect(bodyOf(module).join("\n")).toMatch(/%p: u32 = %id.*element @data, %p \[unchecked\]/s);
    expect([count(module, "if"), count(module, "mul"), count(module, "shr")]).toEqual([1, 0, 0]);
  });

  it("swaps two roots round a loop, one of them declared inside a branch", () => {
    resolved(`${ODD}
      %a: ptr<private, u32> = variable %id
      if %odd {
        %b: ptr<private, u32> = variable u32(100)
        loop ^each %from: ptr<private, u32> = %a, %to: ptr<private, u32> = %b, %i: u32 = u32(0) {
          %done: bool = eq %i, %id
          if %done {
            exit ^each
          }
          %x: u32 = load %from
          %y: u32 = add %x, u32(3)
          store %to, %y
          %next: u32 = add %i, u32(1)
          continue %to, %from, %next
        }
      }
      %r: u32 = load %a
      store %own, %r`);
  });

  it("keeps pointers and null in private arrays", () => {
    resolved(`${ODD}
      %table: ptr<private, array<ptr<storage, u32>, 2>> = variable array<ptr<storage, u32>, 2>(zero)
      %cell: ptr<storage, u32> = element @data, %id
      %second: ptr<private, ptr<storage, u32>> = element %table, u32(1)
      store %second, %cell
      %slot: ptr<private, ptr<storage, u32>> = element %table, %bit
      %p: ptr<storage, u32> = load %slot
      %null: bool = pointer.equal %p, ptr<storage, u32>(zero)
      %q: ptr<storage, u32> = select %null, %own, %p
      %x: u32 = load %q
      %y: u32 = add %x, u32(1)
      store %own, %y`);
  });

  it("steps backwards across rows, and measures the distance", () => {
    resolved(
      `%row: ptr<storage, array<u32, 3>> = element @data, u32(5)
      %cell: ptr<storage, u32> = element %row, u32(1)
      %s: i32 = bitcast %id
      %back: i32 = neg %s
      %p: ptr<storage, u32> = pointer.offset %cell, %back [stride 8]
      %gap: i32 = pointer.difference %p, %cell
      %bytes: u32 = bitcast %gap
      %x: u32 = load %p
      %r: u32 = xor %x, %bytes
      store %own, %r`,
      "global @data: ptr<storage, array<array<u32, 3>>> binding(0, 1)",
    );
  });

  it("casts a storage pointer through a second view", () => {
    const module = resolved(`%cell: ptr<storage, u32> = element @data, %id
      %halves: ptr<storage, vec2<u16>> = pointer.cast %cell
      %upper: ptr<storage, u16> = element %halves, u32(1)
      store %upper, u16(7)
      %x: u32 = load %cell
      store %own, %x`);
    const views = module.globals.filter(({ binding }) => binding?.binding === 1);
    expect(views.map(({ type }) => typeName(type.pointee))).toEqual(["array<u32>", "array<u16>"]);
  });

  it("casts workgroup memory, a variable and a constant table as words", () => {
    resolved(
      `%cell: ptr<workgroup, u8> = element @bytes, %id
      %small: u8 = convert %id
      store %cell, %small
      ${MEET}
      %wide: ptr<workgroup, u64> = pointer.cast @bytes
      %all: u64 = load %wide
      %local: ptr<private, u64> = variable %all
      %parts: ptr<private, array<u16, 4>> = pointer.cast %local
      %quarter: u32 = and %id, u32(3)
      %part: ptr<private, u16> = element %parts, %quarter
      %x: u16 = load %part
      %listed: ptr<private, array<u16, 4>> = pointer.cast @table
      %entry: ptr<private, u16> = element %listed, %quarter
      %y: u16 = load %entry
      %sum: u16 = add %x, %y
      %r: u32 = convert %sum
      store %own, %r`,
      `global @bytes: ptr<workgroup, array<u8, 8>>
      global @table: ptr<private, array<f32, 2>> read = array<f32, 2>(0.1, -3.7)`,
    );
  });

  it("chooses among an array of buffers, and knows each one's length", () => {
    const module = kernel(
      `${ODD}
      %one: ptr<storage, array<u32>> = element @many, %bit
      %low: bool = lt %id, u32(6)
      %p: ptr<storage, array<u32>> = select %low, %one, @out
      %n: u32 = arrayLength %p
      store %own, %n`,
      { declarations: "global @many: ptr<storage, buffers<array<u32>, 2>> binding(0, 1)" },
    );
    const out = new Uint32Array(8);
    interpret(lowered(module, resolvePointers), {
      buffers: [out, [new Uint32Array(3), new Uint32Array(5)]],
    });
    expect([...out]).toEqual([3, 5, 3, 5, 3, 5, 8, 8]);
  });

  it("refuses to see a stored pointer as a number", () => {
    const module = kernel(
      "%v: ptr<private, ptr<storage, u32>> = variable %own\n%n: ptr<private, u64> = pointer.cast %v",
    );
    expect(() => lowered(module, resolvePointers)).toThrow(
      /test\.ir:8:\d+: memory that holds pointers/,
    );
  });
});

describe("accessAsWords", () => {
  const pass = accessAsWords(({ name }) => name === "data");
  const rewritten = (body: string, declarations: string) => {
    return expectSameMeaning(kernel(body, { declarations }), [pass], ramp(64));
  };

  it("stores part of a word with atomics, and a whole word without", () => {
    const store = (type: string, value: string) => {
      const body = `%cell: ptr<storage, ${type}> = element @data, %id\nstore %cell, ${type}(${value})`;
      const module = rewritten(body, `global @data: ptr<storage, array<${type}>> binding(0, 1)`);
      return [count(module, "atomic.and"), count(module, "store")];
    };
    expect(store("i8", "-3")).toEqual([1, 0]);
    expect(store("vec2<f16>", "1.5, -2")).toEqual([0, 1]);
    expect(store("vec3<i16>", "1, -2, 3")).toEqual([1, 1]);
    expect(store("array<u8, 3>", "1, 2, 3")).toEqual([3, 0]);
  });

  it("merges the views of one binding", () => {
    const module = rewritten(
      `%float: ptr<storage, f32> = element @data, %id
      store %float, f32(-1.5)
      %int: ptr<storage, i32> = element @ints, %id
      %old: i32 = atomic.min %int, i32(4) ${RELAXED}
      %r: u32 = bitcast %old
      store %own, %r`,
      `global @data: ptr<storage, array<f32>> binding(0, 1)
      global @ints: ptr<storage, array<i32>> binding(0, 1)`,
    );
    expect(module.globals.map(({ name }) => name)).toEqual(["data", "out"]);
  });

  it("reads a tightly packed uniform buffer from vec4s", () => {
    const module = rewritten(
      `%cell: ptr<uniform, vec3<u16>> = element @data, %id
      %v: vec3<u16> = load %cell
      %w: vec3<u32> = convert %v
      %r: u32 = dot %w, vec3<u32>(1, 10, 100)
      store %own, %r`,
      "global @data: ptr<uniform, array<vec3<u16>, 9, stride 6>> binding(0, 1) read",
    );
    expect(typeName(module.globals[0]!.type.pointee)).toBe("array<vec4<u32>, 4>");
  });

  it("counts whole words in the length of a narrow array", () => {
    const module = kernel("%n: u32 = arrayLength @data\nstore %own, %n", {
      size: 1,
      declarations: "global @data: ptr<storage, array<u16>> binding(0, 1)",
    });

    expect(run(lowered(module, pass), { more: [new Uint32Array(3)] })).toEqual([6]);
  });
});

describe("emulateFloatAtomics", () => {
  it("adds, takes extremes and still loads the whole", () => {
    const module = kernel(
      `%x: f32 = convert %id
      %minus: f32 = neg %x
      %sum: ptr<storage, f32> = element @data, u32(0)
      %least: ptr<storage, f32> = element @data, u32(1)
      %nan: ptr<storage, f32> = element @data, u32(2)
      %a: f32 = atomic.add %sum, %x ${RELAXED}
      %b: f32 = atomic.min %least, %minus ${RELAXED}
      %c: f32 = atomic.add %nan, %x ${RELAXED}
      barrier [execution workgroup, scope workgroup, memory storage]
      %all: array<f32, 3> = load @data
      %first: f32 = extract %all [index 0]
      %r: u32 = convert %first
      store %own, %r`,
      { declarations: "global @data: ptr<storage, array<f32, 3>> binding(0, 1)" },
    );
    const emulated = lowered(module, emulateFloatAtomics());
    const data = Float32Array.of(2, 1, Number.NaN);
    expect(run(emulated, { more: [data] })).toEqual(Array(8).fill(30));
    expect([...data]).toEqual([30, -7, Number.NaN]);
    expect(count(emulated, "atomic.compareExchange")).toBe(3);
  });
});

describe("splitBufferArrays", () => {
  it("gives each buffer a free binding, and switches on the index", () => {
    const module = kernel(
      `%one: ptr<storage, array<u32>> = element @many, %id
      %cell: ptr<storage, u32> = element %one, u32(0)
      %x: u32 = load %cell
      %second: ptr<storage, array<u32>> = element @many, u32(1)
      %n: u32 = arrayLength %second
      %r: u32 = add %x, %n
      store %own, %r`,
      {
        size: 4,
        declarations: `global @many: ptr<storage, buffers<array<u32>>> binding(0, 1)
        global @other: ptr<storage, u32> binding(0, 2)`,
      },
    );
    const reports: SplitBinding[] = [];
    const split = lowered(
      module,
      splitBufferArrays(
        () => 3,
        (report) => reports.push(report),
      ),
    );
    expect(reports).toEqual([{ set: 0, binding: 1, bindings: [1, 3, 4] }]);
    const more = [[10], [0], [20, 0], [30]].map((words) => Uint32Array.from(words));
    expect(run(split, { more })).toEqual([12, 22, 32, 32]);
    expect(count(split, "switch")).toBe(1);
  });
});

describe("foldGrid", () => {
  it("gives a split launch the ids of the whole", () => {
    const module = kernel(
      `%global: vec3<u32> = globalId
      %group: vec3<u32> = groupId
      %groups: vec3<u32> = groupCount
      %at: u32 = dot %global, vec3<u32>(1, 10, 30)
      %cell: ptr<storage, u32> = element @out, %at
      %both: vec3<u32> = add %group, %groups
      %r: u32 = dot %both, vec3<u32>(1, 100, 10000)
      %old: u32 = atomic.add %cell, %r ${RELAXED}`,
      { size: 2 },
    );
    const whole = [5, 3, 3] as const;
    const out = new Uint32Array(90);
    const parts = splitLaunch(whole, 2);
    for (const { offset, groups } of parts) {
      const reading = (values: readonly number[]) => {
        return (b: Builder) => b.generate(vectorOf(u32, 3), (axis) => constant(u32, values[axis]!));
      };
      const pass = foldGrid({ groupOffset: reading(offset), groupCount: reading(whole) });
      interpret(lowered(module, pass), { buffers: [out], groups });
    }
    expect(parts).toHaveLength(12);
    expect([...out]).toEqual(run(module, { groups: whole, words: 90 }));
  });
});
