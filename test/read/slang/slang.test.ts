import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { TARGETS } from "../../../src/compile/targets.js";
import { compile, load, open, type Target } from "../../../src/index.js";
import { describeDevices } from "../../support/devices.js";
import { checkMutants } from "../../support/mutate-text.js";
import { lacks, sharedPath } from "../../support/needs.js";

const read = (text: string, options = {}) => load(text, { name: "k.slang-ir", ...options });

/** Adds up the odd numbers below a thread's id, until the sum passes a uniform limit. */
const ODD_SUMS = `type %2 = Struct()
{
	let  %3	: Int32	= field()
	let  %4	: Vec<Float32,2>	= field()
}
let  %5	: Ptr<RWStructuredBuffer<%2>,0>	= var()
let  %6	: Ptr<Int32,0>	= var()
let  %7	: Ptr<Array<Int32,8>,1>	= var()
let  %8	: Int32	= construct(2)

func %10(
	param %11	: Ptr<Int32,0>,
	param %12	: Int32)
{
block %13:
	let  %14	: Int32	= load(%11)
	let  %15	: Int32	= add(%14, %12)
	store(%11, %15)
	return_val(%15)
}

func %20(
	param %21	: Vec<UInt32,3>)
{
block %22:
	let  %23	: UInt32	= swizzle(%21, 0)
	let  %24	: Ptr<Int32,0>	= getElementPtr(%7, %23)
	store(%24, 0)
	let  %25	: Ptr<Int32,0>	= var()
	store(%25, 0)
	loop(%30, %60, %50)
block %30:
	let  %31	: Int32	= load(%25)
	let  %32	: Int32	= construct(%23)
	let  %33	: Bool	= cmpLT(%31, %32)
	loopTest(%33, %34, %60)
block %34:
	let  %35	: Int32	= mod(%31, %8)
	let  %36	: Bool	= cmpEQ(0, %35)
	if(%36, %37, %38)
block %37:
	continue(%50)
block %38:
	let  %39	: Int32	= call(%10, %24, %31)
	let  %40	: Int32	= load(%6)
	let  %41	: Bool	= cmpGT(%39, %40)
	ifElse(%41, %42, %43, %44)
block %42:
	break(%60)
block %43:
	unconditionalBranch(%44)
block %44:
	unconditionalBranch(%50)
block %50:
	let  %51	: Int32	= call(%10, %25, 1)
	unconditionalBranch(%30)
block %60:
	let  %61	: Ptr<%2,0>	= var()
	let  %62	: Ptr<Int32,0>	= get_field_addr(%61, %3)
	let  %63	: Int32	= load(%24)
	store(%62, %63)
	let  %64	: Mat<Float32,2,3>	= construct(1, 2, 3, 4, 5, 6.000000)
	let  %65	: Vec<Float32,3>	= constructVectorFromScalar(0.500000)
	let  %66	: Float32	= construct(%31)
	let  %67	: Vec<Float32,3>	= swizzleSet(%65, %66, 2)
	let  %68	: Vec<Float32,2>	= mulMatrixVector(%64, %67)
	let  %69	: Ptr<Vec<Float32,2>,0>	= get_field_addr(%61, %4)
	store(%69, %68)
	let  %70	: %2	= load(%61)
	let  %71	: RWStructuredBuffer<%2>	= load(%5)
	bufferStore(%71, %23, %70)
	return_void()
}
`;

describeDevices((getDevice) => {
  it("runs structs, calls, matrices and every kind of branch", async () => {
    const device = getDevice();
    const out = device.buffer(new ArrayBuffer(8 * 16));
    await device.run(read(ODD_SUMS), { "%5": out, "%6": 3 }, { groups: 1, workgroupSize: 8 });
    const { buffer } = (await out.read()).slice();
    const sums = new Int32Array(buffer).filter((_, at) => at % 4 === 0);
    expect([...sums]).toEqual([0, 0, 1, 1, 4, 4, 4, 4]);
    expect([...new Float32Array(buffer, 7 * 16 + 8)]).toEqual([10.5, 22.5]);
  });
});

describe.skipIf(lacks("shared"))("Slang's groupshared test", () => {
  const text = () => readFileSync(sharedPath("kernels", "groupshared.slang-ir"), "utf8");

  it.each(Object.keys(TARGETS) as Target[])("compiles to %s", (to) => {
    const { code, reflection } = compile(read(text()), { to });
    expect(code.length).toBeGreaterThan(0);
    expect(reflection.workgroupSize).toEqual([64, 1, 1]);
    expect(reflection.buffers.map(({ name }) => name)).toEqual(["%90", "%268"]);
  });

  it.each(["sim", "cpu"] as const)("outputs each group's first element on %s", async (name) => {
    const device = await open(name);
    const input = Float32Array.from({ length: 3 * 256 }, (_, at) => at + 1);
    const out = device.buffer(input.length, { type: "f32" });
    await device.run(read(text()), { "%90": device.buffer(input), "%268": out }, { groups: 3 });
    expect(await out.read()).toEqual(input.map((_, at) => input[at - (at % 256) + (at % 4)]!));
    device.close();
  });
});

describe("the Slang reader", () => {
  it("takes a semantic and a workgroup size", () => {
    const kernel = read(ODD_SUMS, { types: { "%21": "SV_GroupID" }, workgroupSize: [2, 4] });
    expect(compile(kernel, { to: "ir" }).code).toContain("groupId");
    expect(kernel.reflection.workgroupSize).toEqual([2, 4, 1]);
  });

  it("reads CRLF and a byte order mark alike", () => {
    const saved = `\uFEFF${ODD_SUMS.replaceAll("\n", "\r\n")}`;
    expect(compile(read(saved), { to: "wgsl" })).toEqual(compile(read(ODD_SUMS), { to: "wgsl" }));
  });

  it.each([
    ["add(%14, %12)", "add(%14, %99)", "k.slang-ir:17:30: %99 is not defined here"],
    ["add(%14, %12)", "call(%10, %11, %12)", "recursion is not supported"],
    ["add(%14, %12)", "sample(%14, %12)", "the instruction sample here is not supported"],
    ["continue(%50)", "continue(%13)", "%20 has no block %13"],
    ["%14\t: Int32", "%14\t: Float32", "expected f32, not i32"],
    ["%3\t: Int32", "%3\t: %2", "nested too deeply"],
    ["construct(2)", "construct(%8)", "nested too deeply"],
    ["RWStructuredBuffer<%2>,0", "StructuredBuffer<%2>,0", /k\.slang-ir:\d+.*read/],
  ])("refuses %s as %s", (from, to, message) => {
    expect(() => read(ODD_SUMS.replace(from, to))).toThrow(message);
  });

  it("gives only located errors for mutants", () => {
    checkMutants(ODD_SUMS, 500, read);
  });
});
