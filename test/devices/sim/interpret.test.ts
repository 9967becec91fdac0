import { describe, expect, it } from "vitest";
import { InternalError } from "../../../src/ir/error.js";
import { parseModule } from "../../../src/ir/text/parse.js";
import { type InterpretOptions, interpret } from "../../support/interpret.js";

interface Setting extends InterpretOptions {
  readonly declarations?: string;
  readonly invocations?: number;
}

/** `%i` is the local index and `%own` points to that element of `@out`, which is returned. */
function run(body: string, setting: Setting = {}): number[] {
  const { declarations = "", invocations = 4, buffers } = setting;
  const text = `heddle-ir 1
    global @out: ptr<storage, array<u32>> binding(0, 0)
    ${declarations}
    kernel @main workgroup_size(${invocations}, 1, 1) {
      %i: u32 = localIndex
      %own: ptr<storage, u32> = element @out, %i
      ${body}
      return
    }`;
  const out = new Uint32Array(invocations);
  interpret(parseModule(text, "test.ir"), { ...setting, buffers: { out, ...buffers } });
  return [...out];
}

const RELAXED = "[scope device, order relaxed]";
const BARRIER = "barrier [execution workgroup, scope workgroup, memory all]";

describe("lanes", () => {
  it("leave a loop at different times and are together after it", () => {
    const body = `
      %seen: u32 = loop ^trips %k: u32 = u32(0) {
        %done: bool = eq %k, %i
        if %done {
          %alone: u32 = subgroup.reduce u32(1) [combine add]
          exit ^trips %alone
        }
        %next: u32 = add %k, u32(1)
        continue %next
      }
      %all: u32 = subgroup.reduce %seen [combine add]
      store %own, %all`;
    expect(run(body, { invocations: 6, subgroupSize: 4 })).toEqual([4, 4, 4, 4, 2, 2]);
  });

  it("are together after a call that they return from at different places", () => {
    const declarations = `
      func @count(%x: u32) -> u32 {
        %low: bool = lt %x, u32(1)
        if %low {
          return u32(100)
        }
        %rest: u32 = subgroup.reduce u32(1) [combine add]
        return %rest
      }`;
    const body = `
      %counted: u32 = call @count %i
      %sums: u32 = subgroup.inclusiveScan %counted [combine add]
      store %own, %sums`;
    expect(run(body, { declarations })).toEqual([100, 103, 106, 109]);
  });

  it("that have returned do not block a barrier", () => {
    const body = `
      %late: bool = ge %i, u32(3)
      if %late {
        store %own, %i
        return
      }
      ${BARRIER}
      %last: ptr<storage, u32> = element @out, u32(5)
      %found: u32 = load %last
      store %own, %found`;
    expect(run(body, { invocations: 6, subgroupSize: 2 })).toEqual([5, 5, 5, 3, 4, 5]);
  });

  it("must match the mask of a warp op", () => {
    const body = (mask: number) => `
      %some: bool = ne %i, u32(1)
      if %some {
        %up: u32 = warp.shuffleDown u32(${mask}), %i, u32(1)
        %bits: u32 = warp.ballot u32(${mask}), true
        %both: u32 = add %up, %bits
        store %own, %both
      }`;
    expect(run(body(0b1101))[2]).toBe(3 + 0b1101);
    expect(() => run(body(0b1111))).toThrow(InternalError);
    expect(() => run(body(0b0101))).toThrow(/warp.shuffleDown at test.ir:\d+/);
  });
});

describe("memory", () => {
  it("gives zero out of range, and loses stores and atomics there", () => {
    const data = Uint32Array.of(1, 2, 3, 4);
    const body = `
      %at: ptr<storage, u32> = element @data, %i [unchecked]
      %loaded: u32 = load %at
      store %at, u32(7)
      %old: u32 = atomic.add %at, u32(1) ${RELAXED}
      %both: u32 = add %loaded, %old
      store %own, %both`;
    const declarations = "global @data: ptr<storage, array<u32>> binding(1, 3)";
    expect(run(body, { declarations, buffers: { "1.3": data.subarray(1, 3) } })).toEqual([
      9, 10, 0, 0,
    ]);
    expect([...data]).toEqual([1, 8, 8, 4]);
  });

  it("does not wrap a huge index round to a valid one", () => {
    const body = `
      %far: ptr<storage, u32> = element @out, u64(4294967296) [unchecked]
      store %far, u32(1)
      %wrapped: ptr<storage, u32> = element @out, u32(1073741825) [unchecked]
      store %wrapped, u32(1)`;
    expect(run(body)).toEqual([0, 0, 0, 0]);
  });

  it("lets a pointer come back from one past the end", () => {
    const body = `
      %length: u32 = arrayLength @out
      %end: ptr<storage, u32> = element @out, %length
      %last: ptr<storage, u32> = pointer.offset %end, i32(-1) [stride 4]
      %distance: i32 = pointer.difference %end, %own
      %same: bool = pointer.equal %last, %own
      %bytes: u32 = convert %distance
      %result: u32 = select %same, u32(1), %bytes
      store %own, %result`;
    expect(run(body)).toEqual([16, 12, 8, 1]);
  });

  it("shows one binding through several views", () => {
    const body = `
      %byte: ptr<storage, u8> = element @bytes, %i
      %narrow: u8 = convert %i
      store %byte, %narrow`;
    const declarations = "global @bytes: ptr<storage, array<u8>> binding(0, 0)";
    expect(run(body, { declarations })).toEqual([0x0302_0100, 0, 0, 0]);
  });

  it("indexes an array of buffers by lane", () => {
    const body = `
      %buffer: ptr<storage, array<u32>> = element @all, %i
      %length: u32 = arrayLength %buffer
      store %own, %length`;
    const declarations = "global @all: ptr<storage, buffers<array<u32>>> binding(0, 1)";
    const all = [5, 0, 2].map((length) => new Uint32Array(length));
    expect(run(body, { declarations, buffers: { all } })).toEqual([5, 0, 2, 0]);
  });

  it("starts afresh in each workgroup, and can start as garbage", () => {
    const body = `
      %before: u32 = load @cell
      store @cell, u32(5)
      store %own, %before`;
    const declarations = "global @cell: ptr<workgroup, u32>";
    const setting = { declarations, invocations: 1, groups: 2, undefinedByte: 1 };
    expect(run(body, setting)).toEqual([0x0101_0101]);
  });

  it("must be given", () => {
    const declarations = "global @more: ptr<storage, u32> binding(0, 1)";
    expect(() => run("store @more, %i", { declarations })).toThrow('nothing is given for "more"');
  });
});

describe("waiting", () => {
  const waitFor = (signaller: string) => `
    %flag: ptr<storage, u32> = element @out, u32(0)
    ${signaller}
    %signals: bool = eq %who, u32(1)
    if %signals {
      atomic.store %flag, u32(9) ${RELAXED}
    }
    loop ^spin {
      %seen: u32 = atomic.load %flag ${RELAXED}
      %set: bool = ne %seen, u32(0)
      if %set {
        store %own, %seen
        exit ^spin
      }
    }`;

  it("for a later subgroup ends", () => {
    expect(run(waitFor("%who: u32 = subgroupId"), { subgroupSize: 2 })).toEqual([9, 9, 9, 9]);
  });

  it("for a later workgroup is an error at the loop", () => {
    const body = waitFor("%group: vec3<u32> = groupId\n%who: u32 = extract %group [index 0]");
    expect(() => run(body, { groups: 2 })).toThrow(/this loop never ends.*loop \^spin/s);
  });

  it("names the outer loop where only that is endless", () => {
    const body = `
      loop ^outer {
        loop ^inner %k: u32 = u32(0) {
          %done: bool = eq %k, u32(3)
          if %done {
            exit ^inner
          }
          ${BARRIER}
          %next: u32 = add %k, u32(1)
          continue %next
        }
      }`;
    expect(() => run(body, { subgroupSize: 2 })).toThrow(/this loop never ends.*loop \^outer/s);
  });

  const countTo = (limit: number) => `
    loop ^count {
      %old: u32 = atomic.add %own, u32(1) ${RELAXED}
      %low: bool = lt %old, u32(${limit})
      if %low {
        continue ^count
      }
      exit
    }`;

  it("is not mistaken for a long loop", () => {
    expect(run(countTo(200_000), { invocations: 1 })).toEqual([200_001]);
  });

  it("ends at the step limit where the state keeps changing", () => {
    const failure = {
      code: "limit",
      line: 8,
      reason: expect.stringContaining("after 50000 steps"),
    };
    expect(() => run(countTo(2 ** 31), { stepLimit: 50_000 })).toThrow(
      expect.objectContaining(failure),
    );
  });
});

it("prints a line for each invocation", () => {
  const lines: string[] = [];
  const body = `print %i, vec2<f32>(0.1, -2), true [text "" " has " " and " "%s"]`;
  run(body, { invocations: 2, print: (line) => lines.push(line) });
  expect(lines).toEqual(["0 has 0.1, -2 and true%s", "1 has 0.1, -2 and true%s"]);
});

it("lets a probe see each access with its active lanes", () => {
  const stores: number[][] = [];
  run("%high: bool = gt %i, u32(1)\nif %high {\nstore %own, %i\n}", {
    probes: [
      {
        before({ op, args }, emitter) {
          if (op !== "store") return;
          const [, offset] = emitter.rowsOf(args[0]!);
          emitter.emit(({ words, lanes, count }) => {
            for (const lane of lanes.subarray(0, count)) {
              stores.push([lane, words[offset! + lane]!]);
            }
          });
        },
      },
    ],
  });
  expect(stores).toEqual([
    [2, 8],
    [3, 12],
  ]);
});
