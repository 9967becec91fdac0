import { describe, expect, it } from "vitest";
import { readSpirv } from "../../../src/read/spirv/index.js";
import { lacks } from "../../support/needs.js";
import { assembly, errorOf, read, readGlsl } from "./kernels.js";

function lines(count: number, line: (index: number) => string) {
  return Array.from({ length: count }, (_, index) => line(index)).join("\n");
}

function calling(name: string, callee: string) {
  return `%${name} = OpFunction %void None %action
    %${name}_start = OpLabel
    %${name}_call = OpFunctionCall %void %${callee}
    OpReturn
    OpFunctionEnd`;
}

function nestedIfs(depth: number) {
  const open = (n: number) =>
    `OpSelectionMerge %m${n} None\nOpBranchConditional %c %t${n} %m${n}\n%t${n} = OpLabel`;
  const close = (n: number) => `OpBranch %m${depth - 1 - n}\n%m${depth - 1 - n} = OpLabel`;
  return `%c = OpIEqual %bool %x0 %u0\n${lines(depth, open)}\n${lines(depth, close)}`;
}

/** Two families of structs that double at each level. The innermost is empty. */
const DOUBLING = ["a", "b"]
  .map((t) => {
    const level = (n: number) => `%${t}${n + 1} = OpTypeStruct %${t}${n} %${t}${n}`;
    return `%${t}0 = OpTypeStruct\n${lines(50, level)}`;
  })
  .join("\n");

it.each([
  ["invalid", "%nothing is never defined", { body: "OpStore %p0 %nothing" }],
  ["invalid", "%uint is not a value", { body: "OpStore %p0 %uint" }],
  ["invalid", "must be made of floats, not u32", { body: "%r = OpFAdd %float %x0 %x1" }],
  ["invalid", "must be u32, not f32", { body: "%r = OpIAdd %float %x0 %x1" }],
  ["invalid", "has no member 1", { body: "%r = OpAccessChain %ptr %data %u1" }],
  ["invalid", "must be at the end of its block", { body: "OpReturn" }],
  [
    "invalid",
    "has no value for this branch",
    { body: "OpBranch %next\n%next = OpLabel\n%r = OpPhi %uint %u0 %next" },
  ],
  [
    "invalid",
    '"data" is read-only',
    { decorations: "OpDecorate %data NonWritable", body: "OpStore %p0 %u0" },
  ],
  ["invalid", "has no workgroup size", { modes: "" }],
  ["unsupported", "RoundingModeRTZ", { modes: "OpExecutionMode %main RoundingModeRTZ 32" }],
  ["unsupported", "OpReadClockKHR", { body: "%r = OpReadClockKHR %uint %u3" }],
  ["unsupported", "at Workgroup scope", { body: "%r = OpGroupNonUniformElect %bool %u2" }],
  [
    "unsupported",
    "recursion",
    {
      body: "%r = OpFunctionCall %void %f",
      functions: `${calling("f", "g")}\n${calling("g", "f")}`,
    },
  ],
  [
    "limit",
    "calls are nested too deeply",
    {
      body: "%r = OpFunctionCall %void %f0",
      functions: lines(5000, (n) => calling(`f${n}`, `f${(n + 1) % 5000}`)),
    },
  ],
  ["limit", "control flow is nested", { body: nestedIfs(5000) }],
  [
    "limit",
    "types are nested too deeply",
    {
      declarations: `%t0 = OpTypeStruct %uint\n${lines(5000, (n) => `%t${n + 1} = OpTypeStruct %t${n}`)}`,
      body: "%r = OpUndef %t5000",
    },
  ],
  [
    "limit",
    "a type is too large",
    {
      declarations: "%huge = OpConstant %uint 0xffffffff\n%t = OpTypeArray %uint %huge",
      body: "%r = OpUndef %t",
    },
  ],
  [
    "limit",
    "too large",
    { declarations: DOUBLING, body: "%v = OpUndef %a50\n%r = OpCopyLogical %b50 %v" },
  ],
])("%s: %s", (code, reason, parts) => {
  const error = errorOf(() => read(assembly(parts)));
  expect(error.reason).toContain(reason);
  expect(error).toMatchObject({ code, file: "kernel", line: expect.any(Number) });
});

it("reads deep nesting below the limit, and long chains of spec-constant operations", () => {
  expect(() => read(assembly({ body: nestedIfs(200) }))).not.toThrow();
  const step = (n: number) => `%s${n + 1} = OpSpecConstantOp %uint IAdd %s${n} %u1`;
  const text = assembly({
    decorations: "OpDecorate %s0 SpecId 0",
    declarations: `%s0 = OpSpecConstant %uint 0\n${lines(20_000, step)}`,
    body: "OpStore %p0 %s20000",
  });
  expect(read(text).entry.region.body.length).toBeGreaterThan(20_000);
});

describe("entry points", () => {
  const text = assembly({
    modes: `OpEntryPoint GLCompute %paint "paint"
      OpEntryPoint Fragment %paint "shade"
      OpExecutionMode %main LocalSize 1 1 1
      OpExecutionMode %paint LocalSize 1 1 1`,
    declarations: `%image = OpTypeImage %float 2D 0 0 0 2 R32f
      %imagePtr = OpTypePointer UniformConstant %image
      %canvas = OpVariable %imagePtr UniformConstant`,
    functions: `%paint = OpFunction %void None %action
      %start = OpLabel
      %loaded = OpLoad %image %canvas
      OpReturn
      OpFunctionEnd`,
  });

  it("refuses an image only where the chosen one uses it", () => {
    expect(readSpirv(text, { name: "kernel" }).entryPoints).toEqual(["main", "paint"]);
    const error = errorOf(() => read(text, { entry: "paint" }));
    expect(error).toMatchObject({ code: "unsupported", reason: "OpTypeImage is not supported" });
    expect(error.message).toContain("%loaded = OpLoad");
  });

  it("names another stage, and lists the choices for an unknown name", () => {
    expect(errorOf(() => read(text, { entry: "shade" })).reason).toContain("Fragment");
    const error = errorOf(() => read(text, { entry: "draw" }));
    expect(error).toMatchObject({ code: "argument", hint: "the entry points are main, paint" });
  });

  it("numbers the modules of a log that share a name", () => {
    const logged = (width: number) => {
      const module = assembly({ modes: `OpExecutionMode %main LocalSize ${width} 1 1` });
      return `[mvk-info] Converting SPIR-V:\n${module}\nEnd SPIR-V\n`;
    };
    const log = logged(8) + logged(16);
    const { module, entryPoints } = readSpirv(log, { name: "log", entry: "main#2" });
    expect([entryPoints, module.workgroupSize[0]]).toEqual([["main", "main#2"], 16]);
  });
});

it.skipIf(lacks("spirvTools"))("refuses buffer device addresses, at a line of disassembly", () => {
  const error = errorOf(() =>
    readGlsl(`#extension GL_EXT_buffer_reference : require
      layout(buffer_reference) buffer Cell { int value; };
      layout(push_constant) uniform P { Cell cell; };
      void main() { cell.value = 1; }`),
  );
  expect(error.code).toBe("unsupported");
  expect(error.message).toMatch(/physical storage buffer[\s\S]*OpAccessChain/i);
});

it.each([
  ["before its function", /%\w+ = OpFunction /],
  ["inside its function", /OpFunctionEnd/],
])("says that a module that ends %s is cut short", (_, end) => {
  const text =
    "OpCapability Shader\nOpMemoryModel Logical GLSL450\n" +
    'OpEntryPoint GLCompute %1 "main"\nOpExecutionMode %1 LocalSize 1 1 1\n' +
    "%2 = OpTypeVoid\n%3 = OpTypeFunction %2\n%1 = OpFunction %2 None %3\n" +
    "%4 = OpLabel\nOpReturn\nOpFunctionEnd\n";
  expect(() => readSpirv(text.slice(0, text.search(end)), { name: "cut" })).toThrow(
    /^cut:\d+.*cut short/,
  );
});
