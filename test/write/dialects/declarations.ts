/** Layouts, names and spec constants, which every text target must declare right. */
import { expect, it } from "vitest";
import type { CompiledText, TextOptions } from "../../../src/compile/text.js";
import type { Device } from "../../../src/devices/device.js";
import { Builder } from "../../../src/ir/builder.js";
import { cloneModule } from "../../../src/ir/clone.js";
import { type Global, type Module, newFunction, type Value } from "../../../src/ir/module.js";
import * as types from "../../../src/ir/types.js";
import { runOn, Sheet } from "../../conformance/harness.js";
import { interpret } from "../../support/interpret.js";
import { kernelModule } from "../../support/ir.js";

const { f16, f32, f64, u8, u16, u32, u64 } = types;

export function randomNumbers(seed: number) {
  let state = seed;
  return (below: number) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * below);
  };
}

/** A type with gaps, tight packing and strides that no language would choose. */
function oddType(random: (below: number) => number, depth: number): types.Type {
  const scalar = [u8, u16, u32, u32, f32, u64][random(6)];
  const kind = random(depth > 0 ? 6 : 3);
  if (kind === 0) return scalar;
  if (kind === 1) return types.vectorOf(scalar, 2 + random(3));
  const after = (end: number, next: types.Type) => {
    const unit = types.scalarAlignment(next);
    return (
      types.alignUp(end, random(2) ? next.alignment : unit) + (random(3) ? 0 : unit * random(5))
    );
  };
  const element = kind === 2 ? types.vectorOf(f32, 2 + random(3)) : oddType(random, depth - 1);
  if (kind === 2) return types.matrixOf(element, 2, after(element.size, element));
  if (kind === 3) return types.arrayOf(element, 2, after(element.size, element));
  let end = 0;
  const members = [element, oddType(random, depth - 1), oddType(random, 0)].map((type) => {
    const offset = after(end, type);
    end = offset + type.size;
    return { name: "part", type, offset };
  });
  return types.structOf("Odd", members);
}

/** Copies a value of each of many odd types from one buffer to another. */
function copier(seed: number): [Module, words: number] {
  const random = randomNumbers(seed);
  let end = 0;
  const members = Array.from({ length: 10 }, () => {
    const type = oddType(random, 2);
    const offset = types.alignUp(end, random(2) ? 16 : types.scalarAlignment(type));
    end = offset + type.size;
    return { name: "case", type, offset };
  });
  const type = types.pointerTo("storage", types.structOf("Cases", members));
  const globals = ["from", "to"].map((name, binding): Global => {
    return { kind: "global", name, type, binding: { set: 0, binding }, access: "readWrite" };
  });
  const entry = newFunction("main");
  const b = new Builder(entry.region);
  b.store(globals[1], b.load(globals[0]));
  b.return();
  return [
    { entry, functions: [], globals, overrides: [], workgroupSize: [1, 1, 1] },
    Math.ceil(end / 4),
  ];
}

const HOSTILE_NAMES =
  `main kernel device local global half float4 vec3 mat2 min fmin barrier gl_Position __x hd_min
  NAN FLT_MAX size_t input sample texture2d uint16_t subgroupAdd atomic_add as_type as_uint M_PI f16 f64 array
  constant thread é 1st a-b */ round mod noise1 cosh rotate erf fast shared buffer unroll result
  controlBarrier`.split(/\s+/);

function withNames(names: readonly string[]): Module {
  const sheet = new Sheet(4);
  const { b } = sheet;
  let value: Value = sheet.input(f32, (row) => row);
  for (const name of names) {
    const pair = types.structOf(name, [
      { name, type: f32 },
      { name: "other", type: f32 },
    ]);
    const shared: Global = {
      kind: "global",
      name,
      type: types.pointerTo("workgroup", pair),
      access: "readWrite",
    };
    sheet.module.globals.push(shared);
    b.store(b.member(shared, 0), value);
    b.emit("barrier", [], { execution: "workgroup", scope: "workgroup", memory: "all" });
    value = Object.assign(b.min(b.load(b.member(shared, 0)), value), { name });
  }
  sheet.output(b.convert(b.convert(value, f16), f64));
  b.return();
  return sheet.module;
}

const SCALED = [
  "%x: u32 = mul %i, @gain\nstore %out, %x",
  "override @gain: u32 id(7) default(1) value(3)",
] as const;

export async function secondCell(device: Device) {
  const o = new Uint32Array(64);
  await runOn(device, kernelModule(...SCALED), { o });
  device.close();
  return o[1];
}

export const SINE_OF_F64 =
  "%x: f64 = convert %i\n%y: f64 = sin %x\n%z: u32 = convert %y\nstore %out, %z";

export function itDeclares(
  getDevice: () => Device,
  compile: (module: Module, options?: TextOptions) => CompiledText,
  check: (codes: string[]) => (string | undefined)[],
) {
  it.each([1, 2])("keeps odd layouts, and leaves their padding alone (%i)", async (seed) => {
    const [module, length] = copier(seed);
    const start = () => ({
      // Every float is a normal number, which any device copies exactly.
      from: Uint32Array.from(
        { length },
        (_, at) => (Math.imul(at + 1, 0x9e3779b1) & 0x3f3f3f3f) | 0x10101010,
      ),
      to: new Uint32Array(length).fill(0xeeeeeeee),
    });
    const [expected, found] = [start(), start()];
    interpret(cloneModule(module), { buffers: expected, groups: [1, 1, 1] });
    await runOn(getDevice(), module, found);
    expect(found).toEqual(expected);
  });

  it("compiles names that the language keeps, and any text in print", () => {
    const text = String.raw`print %i [text "50% \"??/\\ é" "*/"]`;
    const codes = [withNames(HOSTILE_NAMES), kernelModule(text)].map(
      (module) => compile(module).code,
    );
    expect(check(codes)).toEqual([undefined, undefined]);
  });

  it("compiles a constant index that is out of range where it may never be reached", () => {
    const body = `
      %far: bool = eq %i, u32(99)
      if %far {
        %cell: ptr<workgroup, u32> = element @few, u32(7) [unchecked]
        %x: u32 = load %cell
        store %out, %x
      }`;
    const module = kernelModule(body, "global @few: ptr<workgroup, array<u32, 4>>");
    expect(check([compile(module).code])).toEqual([undefined]);
  });

  it("compiles infinities and NaNs in tables and spec constants, and a coherent matrix", () => {
    const body = `
      %cell: ptr<private, f32> = element @table, %i
      %x: f32 = load %cell
      %y: f32 = convert @half
      %z: f32 = convert @double
      %column: vec2<f32> = construct %y, %z
      %first: ptr<storage, vec2<f32>> = element @matrix, %i
      store %first, %column
      %bits: u32 = bitcast %x
      store %out, %bits`;
    const declarations = `
      global @table: ptr<private, array<f32, 2>> read = array<f32, 2>(inf, nan)
      global @matrix: ptr<storage, mat2x2<f32>> binding(0, 1) coherent
      override @half: f16 id(0) default(inf)
      override @double: f64 id(1) default(nan)`;
    const { code } = compile(kernelModule(body, declarations), { keepSpec: true });
    expect(check([code])).toEqual([undefined]);
  });

  it("builds in a spec constant unless asked to keep it", () => {
    expect(compile(kernelModule(...SCALED)).code).not.toContain("gain");
    expect(compile(kernelModule(...SCALED), { keepSpec: true }).code).toContain("* gain");
  });
}
