import { describe, expect, it, vi } from "vitest";
import { compileWasm } from "../../../src/compile/wasm.js";
import { openSim } from "../../../src/devices/sim/index.js";
import { bytesOf, ir, run, start, useCpu } from "./harness.js";

const driver = useCpu();
const BARRIER = "barrier [execution workgroup, scope workgroup, memory workgroup]";
const ATOMIC = "[scope device, order relaxed]";
const iota = (length: number) => Uint32Array.from({ length }, (_, at) => at);

async function expectAsInterpreted(text: string, arrays: Parameters<typeof run>[2], groups = 1) {
  const results = [openSim(), driver()].map((device) => run(device, ir(text), arrays, { groups }));
  const [wanted, found] = (await Promise.all(results)).map((all) =>
    all.map((one) => new Uint32Array(one)),
  );
  expect(found).toEqual(wanted);
}

function codeSize(text: string) {
  const bindings = [{ set: 0, binding: 0, count: 1 }];
  const options = { subgroupSize: 4, bindings, pushBytes: 0, sharedMemory: false };
  return compileWasm(ir(text), options).code.length;
}

describe("a bad index", () => {
  const INDICES = {
    "that the lanes share": "%index: u32 = add %start, u32(0)",
    "that counts up": "%index: u32 = add %start, %i",
    "that counts down": "%index: u32 = sub %start, %i",
    "that is scattered": "%square: u32 = mul %i, %i\n%index: u32 = add %start, %square",
    "of 64 bits":
      "%near: u32 = add %start, %i\n%low: u64 = convert %near\n%index: u64 = add %low, u64(4294967296)",
  };
  const STARTS = [0, 20, 31, 32, 33, 2 ** 26, 2 ** 30, 2 ** 31 - 3, 2 ** 32 - 40, 2 ** 32 - 3];

  const kernel = (size: number, index: string) => `
    global @start: ptr<push, u32> read
    global @words: ptr<storage, array<u32>> binding(0, 0)
    global @rows: ptr<storage, array<array<vec4<u32>, 2>>> binding(0, 0)
    global @seen: ptr<storage, u32> binding(0, 1)
    global @tile: ptr<workgroup, array<u32, 8>> = array<u32, 8>(zero)
    kernel @main workgroup_size(${size}, 1, 1) {
      %i: u32 = localIndex
      %start: u32 = load @start
      ${index}
      %own: ptr<private, array<u32, 3>> = variable array<u32, 3>(1, 1, 1)
      %word: ptr<storage, u32> = element @words, %index [unchecked]
      %row: ptr<storage, array<vec4<u32>, 2>> = element @rows, %index [unchecked]
      %quad: ptr<storage, vec4<u32>> = element %row, %index [unchecked]
      %shared: ptr<workgroup, u32> = element @tile, %index [unchecked]
      %private: ptr<private, u32> = element %own, %index [unchecked]
      ${["word", "shared", "private"].map((name) => `store %${name}, u32(1)`).join("\n")}
      store %quad, vec4<u32>(1, 1, 1, 1)
      ${BARRIER}
      %a: u32 = atomic.or %word, u32(1) ${ATOMIC}
      %b: u32 = atomic.exchange %shared, u32(1) ${ATOMIC}
      %c: u32 = load %word
      %d: u32 = load %private
      %whole: vec4<u32> = load %quad
      %parts: vec4<u32> = construct %a, %b, %c, %d
      %both: vec4<u32> = or %whole, %parts
      %sum: u32 = dot %both, vec4<u32>(1, 1, 1, 1)
      %most: u32 = atomic.max @seen, %sum ${ATOMIC}
    }`;

  it.for(Object.entries(INDICES))("%s touches nothing else, even unchecked", async ([, index]) => {
    const secret = bytesOf(new Uint32Array(64).fill(0x1000));
    for (const size of [1, 16, 19]) {
      const module = ir(kernel(size, index));
      for (const bytes of [0, 128]) {
        const [before, data, after] = [secret, new Uint8Array(bytes), secret].map((contents) => {
          return driver().allocate(contents.length, contents);
        });
        const seen = driver().allocate(4);
        const launch = start(driver(), module, [[data], [seen]], { push: Uint32Array.of(0) });
        for (const first of STARTS) launch(Uint32Array.of(first));
        expect(await driver().read(before!, 0, 256)).toEqual(secret);
        expect(await driver().read(after!, 0, 256)).toEqual(secret);
        expect(new Uint32Array((await driver().read(seen, 0, 4)).buffer)[0]).toBeLessThanOrEqual(4);
      }
    }
  });
});

it.for([4, 16, 64])(
  "keeps a variable's wide vectors in bounds, in gangs of %i",
  async (subgroupSize) => {
    const text = `
    global @data: ptr<storage, array<vec4<u64>>> binding(0, 0)
    kernel @main workgroup_size(64, 1, 1) {
      %i: u32 = localIndex
      %own: ptr<private, array<vec4<u64>, 2>> = variable array<vec4<u64>, 2>(zero)
      %cell: ptr<storage, vec4<u64>> = element @data, %i
      %given: vec4<u64> = load %cell
      %one: u32 = subgroup.reduce u32(1) [combine max]
      %index: u32 = mul %i, %one
      %chosen: ptr<private, vec4<u64>> = element %own, %index
      store %chosen, %given
      %found: vec4<u64> = load %chosen
      %more: vec4<u64> = add %found, vec4<u64>(1, 2, 3, 4)
      store %cell, %more
    }`;
    const given = new BigUint64Array(256).fill(100n);
    const [after] = await run(driver(), ir(text), [given], { subgroupSize });
    expect(new BigUint64Array(after!)).toEqual(
      given.map((_, at) => BigInt((at < 8 ? 101 : 1) + (at % 4))),
    );
  },
);

it.for([1, 16, 21])("reads and writes arrays of buffers from %i invocations", async (size) => {
  const text = `
    global @many: ptr<storage, buffers<array<u32>>> binding(0, 0)
    global @out: ptr<storage, array<u32>> binding(0, 1)
    kernel @main workgroup_size(${size}, 1, 1) {
      %id: vec3<u32> = globalId
      %i: u32 = extract %id [index 0]
      %which: u32 = rem %i, u32(3)
      %row: u32 = div %i, u32(3)
      %buffer: ptr<storage, array<u32>> = element @many, %which
      %length: u32 = arrayLength %buffer
      %cell: ptr<storage, u32> = element %buffer, %row
      %old: u32 = load %cell
      %new: u32 = add %old, %length
      store %cell, %new
      %slot: ptr<storage, u32> = element @out, %i
      store %slot, %new
    }`;
  await expectAsInterpreted(text, [[iota(30), iota(40), iota(50)], new Uint32Array(size * 4)], 4);
});

it.for(["add", "sub", "min", "max", "and", "or", "xor"])(
  "gives each lane its turn in one atomic.%s",
  async (op) => {
    for (const type of ["i32", "u64"]) {
      const text = `
      global @cell: ptr<storage, ${type}> binding(0, 0)
      global @data: ptr<storage, array<${type}>> binding(0, 1)
      kernel @main workgroup_size(32, 1, 1) {
        %i: u32 = localIndex
        %own: ptr<storage, ${type}> = element @data, %i
        %third: u32 = rem %i, u32(3)
        %takes: bool = ne %third, u32(0)
        if %takes {
          %given: ${type} = load %own
          %old: ${type} = atomic.${op} @cell, %given ${ATOMIC}
          store %own, %old
        }
      }`;
      await expectAsInterpreted(text, [
        Uint32Array.of(0x1234_5678, 0x7fff_0000),
        iota(64).map((at) => Math.imul(at, 0x9e37_79b9)),
      ]);
    }
  },
);

it("loads whole vectors through a sum of 64 bits", async () => {
  const text = `
    global @data: ptr<storage, array<u32, 64>> binding(0, 0)
    kernel @main workgroup_size(16, 1, 1) {
      %i: u32 = localIndex
      %wide: i64 = convert %i
      %far: i64 = add %wide, i64(1099511627776)
      %index: i64 = sub %far, i64(1099511627760)
      %from: ptr<storage, u32> = element @data, %index
      %to: ptr<storage, u32> = element @data, %wide
      %value: u32 = load %from
      store %to, %value
    }`;
  await expectAsInterpreted(text, [iota(64)]);
  expect(codeSize(text)).toBeLessThan(codeSize(text.replace("@data, %index", "@data, %wide")) + 40);
});

it("leaves the neighbours of a partial store alone, while other threads write them", async () => {
  const text = `
    global @bytes: ptr<storage, array<u8>> binding(0, 0)
    global @words: ptr<storage, array<u32>> binding(0, 1)
    kernel @main workgroup_size(16, 1, 1) {
      %group: vec3<u32> = groupId
      %g: u32 = extract %group [index 0]
      %i: u32 = localIndex
      %mine: bool = eq %g, %i
      if %mine {
        loop ^l %n: u32 = u32(0) {
          %done: bool = eq %n, u32(100001)
          if %done {
            exit ^l
          }
          %byte: ptr<storage, u8> = element @bytes, %i
          %word: ptr<storage, u32> = element @words, %i
          %a: u8 = load %byte
          %b: u32 = load %word
          %c: u8 = add %a, u8(1)
          %d: u32 = add %b, u32(1)
          store %byte, %c
          store %word, %d
          %next: u32 = add %n, u32(1)
          continue %next
        }
      }
    }`;
  const [bytes, words] = await run(driver(), ir(text), [new Uint8Array(16), new Uint32Array(16)], {
    groups: 16,
  });
  expect(new Uint8Array(bytes!)).toEqual(new Uint8Array(16).fill(100_001 % 256));
  expect(new Uint32Array(words!)).toEqual(new Uint32Array(16).fill(100_001));
});

describe("large values", () => {
  const table = `array<u32, 100>(${iota(100)
    .map((at) => at * at)
    .join(", ")})`;
  const text = `
    struct $Big size(20004) {
      head: u32 offset(0)
      rest: array<u32, 5000> offset(4)
    }
    global @data: ptr<storage, array<$Big>> binding(0, 0)
    kernel @main workgroup_size(8, 1, 1) {
      %i: u32 = localIndex
      %own: ptr<storage, $Big> = element @data, %i
      %before: $Big = load %own
      store %own, $Big(zero)
      %rest: array<u32, 5000> = extract %before [index 1]
      %head: u32 = extract %before [index 0]
      %copy: ptr<private, array<u32, 5000>> = variable %rest
      %squares: ptr<private, array<u32, 100>> = variable ${table}
      %marked: ptr<private, u32> = element %squares, %i
      store %marked, %head
      %from: ptr<private, u32> = element %squares, u32(5)
      %to: ptr<private, u32> = element %copy, %i
      %square: u32 = load %from
      store %to, %square
      %after: array<u32, 5000> = load %copy
      %target: ptr<storage, array<u32, 5000>> = member %own [index 1]
      store %target, %after
    }`;

  it("are copied as they were when loaded", () => expectAsInterpreted(text, [iota(5001 * 8)]));

  it("take little code", () => {
    expect(codeSize(text)).toBeLessThan(20_000);
  });
});

it("prints every type from the active lanes, as the interpreter does", async () => {
  const text = `
    kernel @main workgroup_size(6, 1, 1) {
      %i: u32 = localIndex
      %odd: bool = gt %i, u32(2)
      %x: f32 = convert %i
      %third: f32 = div %x, f32(3)
      %half: f16 = convert %third
      %wide: i64 = convert %i
      %long: i64 = mul %wide, i64(-5000000000)
      %small: i8 = convert %long
      %last: bool = eq %i, u32(5)
      if %odd {
        print %third, %half, %long, %small, %last, vec2<f64>(0.1, inf) [text "%d " " " " " " " " " " " "é"]
      }
    }`;
  const lines = [];
  for (const device of [openSim(), driver()]) {
    const log = vi.spyOn(console, "log").mockImplementation(() => {});
    await run(device, ir(text), []);
    await device.finish();
    lines.push(log.mock.calls);
    log.mockRestore();
  }
  expect(lines[0]).toHaveLength(3);
  expect(lines[1]).toEqual(lines[0]);
});

it.for([
  ["exp", Math.exp, -104, 89],
  ["exp2", (x: number) => 2 ** x, -150, 129],
  ["log", Math.log, 0.001, 4],
  ["log2", Math.log2, 0.001, 4],
  ["sin", Math.sin, -9000, 9000],
  ["cos", Math.cos, -20, 20],
  ["tan", Math.tan, -20, 20],
  ["atan", Math.atan, -6, 6],
  ["asin", Math.asin, -1, 1],
  ["acos", Math.acos, -1, 1],
  ["tanh", Math.tanh, -3, 3],
] as const)(
  "computes %s of f32 to within 4 units in the last place",
  async ([op, exact, from, to]) => {
    const text = `
    global @data: ptr<storage, array<f32>> binding(0, 0)
    kernel @main workgroup_size(64, 1, 1) {
      %id: vec3<u32> = globalId
      %i: u32 = extract %id [index 0]
      %cell: ptr<storage, f32> = element @data, %i
      %x: f32 = load %cell
      %y: f32 = ${op} %x
      store %cell, %y
    }`;
    const length = 64_000;
    const given = Float32Array.from({ length }, (_, at) => from + ((to - from) * at) / length);
    const found = new Float32Array((await run(driver(), ir(text), [given], { groups: 1000 }))[0]!);
    const wrong = given.filter((x, at) => {
      const unit = 2 ** Math.max(Math.floor(Math.log2(Math.abs(exact(x)))) - 23, -149);
      return found[at] !== Math.fround(exact(x)) && !(Math.abs(found[at]! - exact(x)) <= 4 * unit);
    });
    expect([...wrong.slice(0, 5)]).toEqual([]);
  },
);

it("converts every f16 to f32 and back", async () => {
  const text = `
    global @halves: ptr<storage, array<f16>> binding(0, 0)
    global @singles: ptr<storage, array<f32>> binding(0, 1)
    kernel @main workgroup_size(64, 1, 1) {
      %id: vec3<u32> = globalId
      %i: u32 = extract %id [index 0]
      %half: ptr<storage, f16> = element @halves, %i
      %single: ptr<storage, f32> = element @singles, %i
      %x: f16 = load %half
      %wide: f32 = convert %x
      store %single, %wide
      %scaled: f32 = mul %wide, f32(1.5)
      %y: f16 = convert %scaled
      store %half, %y
    }`;
  const halves = Uint16Array.from(iota(65_536), (bits) => ((bits & 0x7fff) > 0x7c00 ? 0 : bits));
  await expectAsInterpreted(text, [halves, new Float32Array(65_536)], 1024);
});
