/** Faults that other compilers have shipped. Operands come from buffers, so nothing folds. */
import { expect, it } from "vitest";
import { parseModule } from "../../src/ir/text/parse.js";
import { describeDevices } from "../support/devices.js";
import { runOn } from "./harness.js";

describeDevices((getDevice) => {
  /** Runs one invocation on `@data`, whose first four words are loaded as %a to %d. */
  async function run(
    body: string,
    words: ArrayLike<number>,
    { type = "u32", declarations = "" } = {},
  ): Promise<Uint32Array> {
    const loads = ["a", "b", "c", "d"].map((name, index) => {
      return `%at_${name}: ptr<storage, ${type}> = element @data, u32(${index})
        %${name}: ${type} = load %at_${name}`;
    });
    const module = parseModule(`heddle-ir 1
      global @data: ptr<storage, array<${type}>> binding(0, 0)
      ${declarations}
      kernel @main workgroup_size(1, 1, 1) {
        ${loads.join("\n")}
        ${body}
        return
      }`);
    const data = Uint32Array.from(words);
    await runOn(getDevice(), module, { data });
    return data;
  }

  it("swaps two values that a loop carries (SPIRV-Cross#793)", async () => {
    const body = `
      %p: u32, %q: u32 = loop ^swap %trip: u32 = u32(0), %x: u32 = %a, %y: u32 = %b {
        %done: bool = eq %trip, %c
        if %done {
          exit ^swap %x, %y
        }
        %next: u32 = add %trip, u32(1)
        continue %next, %y, %x
      }
      store %at_a, %p
      store %at_b, %q`;
    expect([...(await run(body, [3, 8, 3, 0]))]).toEqual([8, 3, 3, 0]);
  });

  it("rounds a float that is narrowed and then widened again (Mesa, NVIDIA)", async ({ skip }) => {
    if (!getDevice().info.features.includes("f16")) skip("it has no f16");
    const body = `
      %half: f16 = convert %a
      %plain: f32 = convert %half
      store %at_a, %plain
      %pair: vec2<f32> = construct %a, %b
      %halves: vec2<f16> = convert %pair
      %second: f16 = extract %halves [index 1]
      %lane: f32 = convert %second
      store %at_b, %lane
      %kept: f16 = convert %c
      store @cell, %kept
      %found: f16 = load @cell
      %stored: f32 = convert %found
      store %at_c, %stored
      %nearly: f16 = convert %d
      %whole: i32 = convert %nearly
      %counted: f32 = convert %whole
      store %at_d, %counted`;
    const given = new Uint32Array(Float32Array.of(1.0001, 3000.7, -1.0001, 2.9999).buffer);
    const options = { type: "f32", declarations: "global @cell: ptr<workgroup, f16>" };
    const { buffer } = await run(body, given, options);
    expect([...new Float32Array(buffer)]).toEqual([1, 3000, -1, 3]);
  });

  it("keeps that rounding through a branch, a select and a loop", async ({ skip }) => {
    if (!getDevice().info.features.includes("f16")) skip("it has no f16");
    const body = `
      %positive: bool = gt %d, f32(0.0)
      %chosen: f16 = if %positive {
        %half: f16 = convert %a
        exit %half
      } else {
        exit f16(0.0)
      }
      %branched: f32 = convert %chosen
      store %at_a, %branched
      %other: f16 = convert %b
      %negated: f16 = neg %other
      %picked: f16 = select %positive, %negated, f16(0.0)
      %selected: f32 = convert %picked
      store %at_b, %selected
      %total: f32 = loop ^sum %trips: f32 = f32(0.0), %held: f16 = f16(0.0) {
        %wide: f32 = convert %held
        %done: bool = ge %trips, %d
        if %done {
          exit ^sum %wide
        }
        %more: f32 = add %wide, %c
        %rounded: f16 = convert %more
        %next: f32 = add %trips, f32(1.0)
        continue %next, %rounded
      }
      store %at_c, %total`;
    const given = new Uint32Array(Float32Array.of(1.0001, 3000.7, 1024.4, 3).buffer);
    const { buffer } = await run(body, given, { type: "f32" });
    expect([...new Float32Array(buffer)]).toEqual([1, -3000, 3072, 3]);
  });

  it("neither reassociates nor fuses what is precise (NVIDIA under WebGPU)", async () => {
    const body = `
      %tenth: f32 = mul %a, f32(0.1) [precise]
      %scaled: f32 = mul %tenth, f32(7.25) [precise]
      store %at_a, %scaled
      %square: f32 = mul %b, %b
      %error: f32 = sub %square, %c [precise]
      store %at_b, %error`;
    const given = Float32Array.of(127, 4097, 4097 ** 2, 0);
    const { buffer } = await run(body, new Uint32Array(given.buffer), { type: "f32" });
    const scaled = Math.fround(Math.fround(127 * Math.fround(0.1)) * 7.25);
    expect([...new Float32Array(buffer, 0, 2)]).toEqual([scaled, 0]);
  });

  it("clamps a sum with a term that turns out to be zero (NVRTC)", async () => {
    const body = `
      %cell: ptr<storage, u32> = element @data, %a
      store %cell, u32(0)
      %zero: u32 = load %cell
      %sum: u32 = addSaturate %zero, %b
      store %at_c, %sum`;
    expect((await run(body, [3, 7, 0, 9]))[2]).toBe(7);
  });

  it("wraps the negation and the magnitude of narrow integers (NVIDIA under Vulkan)", async () => {
    const body = `
      %pair: vec2<i32> = construct %a, %b
      %shorts: vec2<i16> = convert %pair
      %negated: vec2<i16> = neg %shorts
      %wide: vec2<i32> = convert %negated
      %first: i32 = extract %wide [index 0]
      %second: i32 = extract %wide [index 1]
      store %at_a, %first
      store %at_b, %second
      %byte: i8 = convert %c
      %size: i8 = abs %byte
      %widened: i32 = convert %size
      store %at_c, %widened`;
    const { buffer } = await run(body, [-32768, 5, -128, 0], { type: "i32" });
    expect([...new Int32Array(buffer, 0, 3)]).toEqual([-32768, -5, -128]);
  });

  it("returns the old value from a strong compare-exchange (SPIRV-Cross#575)", async () => {
    const body = `
      %first: u32 = atomic.compareExchange %at_a, %b, %c [scope device, order relaxed]
      %second: u32 = atomic.compareExchange %at_a, %b, %d [scope device, order relaxed]
      store %at_c, %first
      store %at_d, %second`;
    expect([...(await run(body, [40, 40, 9, 5]))]).toEqual([9, 40, 40, 9]);
  });

  it("sets a variable in a loop afresh each time (wgpu#9489)", async () => {
    const body = `
      loop ^each %k: u32 = %a {
        %done: bool = ge %k, %b
        if %done {
          exit ^each
        }
        %t: ptr<private, array<u32, 2>> = variable array<u32, 2>(zero)
        %cell: ptr<private, u32> = element %t, %c
        %old: u32 = load %cell
        %next: u32 = add %k, u32(1)
        %sum: u32 = add %old, %next
        store %cell, %sum
        %new: u32 = load %cell
        %out: ptr<storage, u32> = element @data, %k
        store %out, %new
        continue %next
      }`;
    expect([...(await run(body, [0, 4, 1, 0]))]).toEqual([1, 2, 3, 4]);
  });

  it("runs the right side of a conjunction only if it is needed (wgpu#4394)", async () => {
    const declarations = `
      func @bump() -> bool {
        %count: ptr<storage, u32> = element @data, u32(1)
        store %count, u32(1)
        return true
      }`;
    const body = `
      %left: bool = ne %a, u32(0)
      %both: bool = if %left {
        %right: bool = call @bump
        exit %right
      } else {
        exit false
      }
      %result: u32 = convert %both
      store %at_c, %result`;
    expect([...(await run(body, [0, 0, 9, 0], { declarations }))]).toEqual([0, 0, 0, 0]);
    expect([...(await run(body, [5, 0, 9, 0], { declarations }))]).toEqual([5, 1, 1, 0]);
  });

  it.each(["", "[unchecked]"])(
    "gives a remainder the dividend's sign %s (wgpu#8191)",
    async (attributes) => {
      const body = `
      %p: i32 = rem %a, %b ${attributes}
      %q: i32 = rem %c, %d ${attributes}
      %r: i32 = rem %a, %d ${attributes}
      %s: i32 = mod %a, %b ${attributes}
      store %at_a, %p
      store %at_b, %q
      store %at_c, %r
      store %at_d, %s`;
      const data = await run(body, [-7, 3, 7, -3], { type: "i32" });
      expect([...new Int32Array(data.buffer)]).toEqual([-1, 1, -1, 2]);
    },
  );

  it("gives a float's remainder the dividend's sign (wgpu#8191)", async () => {
    const body = `
      %p: f32 = rem %a, %b
      store %at_c, %p`;
    const data = await run(body, new Uint32Array(Float32Array.of(-7.5, 2, 0, 0).buffer), {
      type: "f32",
    });
    expect(new Float32Array(data.buffer)[2]).toBe(-1.5);
  });

  it("divides integers exactly (TypeGPU#2293)", async () => {
    const body = `
      %q: u32 = div %a, %b
      store %at_c, %q`;
    expect((await run(body, [50_331_651, 3, 0, 0]))[2]).toBe(16_777_217);
  });

  it("shifts zeros into an unsigned number (TypeGPU#2768)", async () => {
    const body = `
      %shifted: u32 = shr %a, %b
      store %at_c, %shifted`;
    expect((await run(body, [0xf000_0000, 4, 0, 0]))[2]).toBe(0x0f00_0000);
  });

  it("packs a float behind a vector of three (SPIRV-Cross#2336)", async () => {
    const module = parseModule(`heddle-ir 1
      struct $Pair size(16) {
        a: vec3<f32> offset(0)
        b: f32 offset(12)
      }
      global @pairs: ptr<storage, array<$Pair>> binding(0, 0)
      kernel @main workgroup_size(1, 1, 1) {
        %from: ptr<storage, $Pair> = element @pairs, u32(0)
        %to: ptr<storage, $Pair> = element @pairs, u32(1)
        %at_b: ptr<storage, f32> = member %from [index 1]
        %b: f32 = load %at_b
        %three: vec3<f32> = construct %b, %b, %b
        %at_a: ptr<storage, vec3<f32>> = member %to [index 0]
        store %at_a, %three
        return
      }`);
    const pairs = Float32Array.of(1, 2, 3, 4, 5, 6, 7, 8);
    await runOn(getDevice(), module, { pairs: new Uint32Array(pairs.buffer) });
    expect([...pairs]).toEqual([1, 2, 3, 4, 4, 4, 4, 8]);
  });
});
