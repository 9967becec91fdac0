import { describe, expect, it } from "vitest";
import { assembly, bitsOf, errorOf, read, run } from "./kernels.js";

const KERNEL = assembly({
  modes: "OpExecutionModeId %main LocalSizeId %WIDTH %u1 %u1",
  decorations: ["WIDTH", "COUNT", "SHIFT", "SCALE", "FLAG"]
    .map((name, id) => `OpDecorate %${name} SpecId ${id}`)
    .join("\n"),
  declarations: `%WIDTH = OpSpecConstant %uint 1
    %COUNT = OpSpecConstant %uint 2
    %SHIFT = OpSpecConstant %int -8
    %SCALE = OpSpecConstant %float 0.5
    %FLAG = OpSpecConstantTrue %bool
    %length = OpSpecConstantOp %uint IMul %COUNT %u3
    %array = OpTypeArray %uint %length
    %arrayPtr = OpTypePointer Workgroup %array
    %scratch = OpVariable %arrayPtr Workgroup
    %halved = OpSpecConstantOp %uint SDiv %SHIFT %u2
    %chosen = OpSpecConstantOp %uint Select %FLAG %halved %length
    %uvec2 = OpTypeVector %uint 2
    %pair = OpSpecConstantComposite %uvec2 %u0 %chosen`,
  body: `%second = OpCompositeExtract %uint %pair 1
    OpStore %p0 %second
    %bits = OpBitcast %uint %SCALE
    OpStore %p1 %bits
    %all = OpLoad %array %scratch`,
});

it("computes with the defaults, or with values given by name, by id or as text", () => {
  expect(run(read(KERNEL)).slice(0, 2)).toEqual([-4, bitsOf(0.5)]);
  expect(run(read(KERNEL, { spec: { SHIFT: "-0x10", 3: "1e3" } })).slice(0, 2)).toEqual([
    -8,
    bitsOf(1000),
  ]);
  expect(run(read(KERNEL, { spec: { FLAG: false, COUNT: 5n } }))[0]).toBe(15);
});

it("freezes only those that size something", () => {
  const module = read(KERNEL, { spec: { WIDTH: 64, COUNT: 4 } });
  expect(module.workgroupSize).toEqual([64, 1, 1]);
  expect(module.globals.at(-1)!.type.pointee).toMatchObject({ length: 12 });
  expect(module.overrides.map(({ frozen }) => frozen)).toEqual([true, true, false, false, false]);
});

it("lets the WorkgroupSize built-in win, and sets every constant that shares an id", () => {
  const text = assembly({
    decorations: `OpDecorate %1000 SpecId 7
      OpDecorate %THREADS SpecId 7
      OpDecorate %size BuiltIn WorkgroupSize`,
    declarations: `%1000 = OpSpecConstant %uint 1
      %THREADS = OpSpecConstant %uint 32
      %uvec3 = OpTypeVector %uint 3
      %size = OpSpecConstantComposite %uvec3 %1000 %u2 %u1`,
    body: "OpStore %p0 %THREADS",
  });
  const [plain, set] = [read(text), read(text, { spec: { THREADS: 4 } })];
  expect([plain.workgroupSize, run(plain)[0]]).toEqual([[1, 2, 1], 32]);
  expect([set.workgroupSize, run(set)[0]]).toEqual([[4, 2, 1], 4]);
  expect(set.overrides).toMatchObject([{ name: "THREADS", specId: 7, frozen: true }]);
});

describe("refuses", () => {
  it.each([
    [{ HEIGHT: 1 }, 'there is no spec constant "HEIGHT"'],
    [{ 9: 1 }, 'there is no spec constant "9"'],
    [{ COUNT: -1 }, "takes an integer from 0 to 4294967295, not -1"],
    [{ COUNT: 1.5 }, "not 1.5"],
    [{ COUNT: "" }, "takes an integer"],
    [{ SHIFT: true }, "not true"],
    [{ SCALE: 1e39 }, "takes a number that fits f32"],
    [{ FLAG: 2 }, "takes true or false"],
  ])("%j, and lists what exists", (spec, message) => {
    const error = errorOf(() => read(KERNEL, { spec }));
    expect(error.code).toBe("argument");
    expect(error.reason).toContain(message);
    expect(error.hint).toContain("0 or WIDTH (u32), 1 or COUNT (u32), 2 or SHIFT (i32)");
  });

  it("two values for one constant", () => {
    expect(errorOf(() => read(KERNEL, { spec: { 1: 2, COUNT: 3 } })).code).toBe("argument");
  });

  it("a value that empties an array, at the array", () => {
    expect(errorOf(() => read(KERNEL, { spec: { COUNT: 0 } })).message).toContain("OpTypeArray");
  });
});
