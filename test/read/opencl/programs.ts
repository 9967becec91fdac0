/** Programs that evaluate many expressions on rows of awkward values, for comparing implementations. */
import { expect } from "vitest";
import { type Device, load } from "../../../src/index.js";

export const ROWS = 32;
export const GROUP = 8;

export interface Program {
  readonly preamble?: string;
  /** Each is an integer expression, or statements and then `=> expression`. */
  readonly exact?: readonly string[];
  /** As `exact`, for floats, which must agree bit for bit unless both are NaN. */
  readonly floats?: readonly string[];
  /** For floats that must be close. */
  readonly close?: readonly string[];
  readonly needs?: "f64";
}

const INTEGERS = [
  0n,
  1n,
  -1n,
  2n,
  127n,
  128n,
  -128n,
  255n,
  32767n,
  32768n,
  65535n,
  2n ** 31n - 1n,
  -(2n ** 31n),
  2n ** 32n - 1n,
  2n ** 63n,
  2n ** 63n - 1n,
  16777217n,
  -16777219n,
  33n,
];
const REALS = [
  0,
  -0,
  0.5,
  -0.5,
  1,
  -1,
  1.5,
  2.5,
  -2.5,
  3,
  0.49999997,
  1e-3,
  -7.25,
  65519,
  3e9,
  -3e9,
  1e-20,
  1e30,
  Infinity,
  -Infinity,
  Number.NaN,
  0.3,
  2,
  -3,
  4.7,
];

export function buffersFor(program: Program) {
  const mixed = (at: number) => BigInt(at + 1) * 0x9e3779b97f4a7c15n;
  const pick = <T>(values: readonly T[], at: number) =>
    values[((at >> 2) * (1 + 3 * (at & 3)) + (at & 3)) % ROWS];
  return {
    ints: BigUint64Array.from({ length: 4 * ROWS }, (_, at) => pick(INTEGERS, at) ?? mixed(at)),
    reals: Float32Array.from({ length: 4 * ROWS }, (_, at) => pick(REALS, at) ?? Math.sin(at) * 4),
    scratch: new Uint32Array(16 * ROWS),
    out: new BigUint64Array(ROWS * casesOf(program).length),
  };
}

function casesOf({ exact = [], floats = [], close = [] }: Program) {
  return Object.entries({ exact, floats, close }).flatMap(([kind, texts]) =>
    texts.map((text) => ({ kind, text })),
  );
}

export function sourceOf(program: Program): string {
  const lines = casesOf(program).map(({ kind, text }, at) => {
    const [expression, statements = ""] = text.split("=>").reverse();
    const value = kind === "exact" ? `(${expression})` : `as_uint((float)(${expression}))`;
    return `  { ${statements} out[${at * ROWS} + id] = ${value}; }`;
  });
  return `#pragma OPENCL FP_CONTRACT OFF
${program.preamble ?? ""}
kernel void test(global const ulong *ints, global const float *reals, global uint *scratch, global ulong *out) {
  local uint tile[4 * ${GROUP}];
  const int id = get_global_id(0), lid = get_local_id(0);
  global uint *own = scratch + 16 * id;
  const ulong A = ints[4 * id], B = ints[4 * id + 1], C = ints[4 * id + 2];
  const int a = A, b = B, c = C;
  const float x = reals[4 * id], y = reals[4 * id + 1], z = reals[4 * id + 2];
  const float t = (id - 15.3f) / 4;
${lines.join("\n")}
}`;
}

export async function runProgram(device: Device, program: Program): Promise<BigUint64Array> {
  const entries = Object.entries(buffersFor(program)).map(([name, array]) => [
    name,
    device.buffer(array),
  ]);
  const args = Object.fromEntries(entries);
  await device.run(load(sourceOf(program), { name: "test.cl" }), args, {
    threads: ROWS,
    workgroupSize: GROUP,
  });
  return args.out.read();
}

const asFloat = (bits: bigint) => new Float32Array(Uint32Array.of(Number(bits)).buffer)[0]!;

export function expectAgreement(
  program: Program,
  found: BigUint64Array,
  expected: BigUint64Array,
  tolerance = 4e-6,
) {
  const problems = casesOf(program).flatMap(({ kind, text }, index) => {
    for (let row = 0; row < ROWS; row++) {
      const bits = [found, expected].map((out) => out[index * ROWS + row]!);
      const [ours, theirs] = kind === "exact" ? bits : bits.map(asFloat);
      const error = Math.abs(Number(ours) - Number(theirs));
      const isClose =
        kind === "close" &&
        error <= tolerance * Math.max(Math.abs(Number(theirs)), 0.05) &&
        Number.isFinite(theirs);
      if (!Object.is(ours, theirs) && !isClose) {
        return [`${text}, row ${row}: ${ours}, not ${theirs}`];
      }
    }
    return [];
  });
  expect(problems).toEqual([]);
}
