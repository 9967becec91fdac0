import { describe, expect, it } from "vitest";
import { interpret } from "../../support/interpret.js";
import { lacks } from "../../support/needs.js";
import { assembly, instructionsOf, read, readGlsl, run } from "./kernels.js";

describe("variable pointers", () => {
  it("selects, offsets, compares and subtracts", () => {
    const body = `%c = OpIEqual %bool %x0 %u0
      %chosen = OpSelect %ptr %c %p4 %p8
      %moved = OpPtrAccessChain %ptr %chosen %x1
      OpStore %moved %u7
      %distance = OpPtrDiff %int %moved %p4
      %bits = OpBitcast %uint %distance
      OpStore %p0 %bits
      %isNull = OpPtrEqual %bool %moved %null
      %isSixth = OpPtrEqual %bool %moved %p6
      %one = OpSelect %uint %isSixth %u1 %u0
      %flags = OpSelect %uint %isNull %u2 %one
      OpStore %p1 %flags`;
    const module = read(assembly({ declarations: "%null = OpConstantNull %ptr", body }));
    expect(run(module, [0, -1]).slice(0, 7)).toEqual([-1, 0, 0, 7, 0, 0, 0]);
    expect(run(module, [1, -2]).slice(0, 7)).toEqual([2, 1, 0, 0, 0, 0, 7]);
  });

  it("walks a pointer round a loop and through a function", () => {
    const module = read(
      assembly({
        declarations: "%stepping = OpTypeFunction %ptr %ptr",
        body: `OpBranch %head
          %head = OpLabel
          %at = OpPhi %ptr %p1 %entry %next %head
          %next = OpFunctionCall %ptr %step %at
          OpCopyMemory %at %p0
          %more = OpPtrNotEqual %bool %next %p7
          OpLoopMerge %done %head None
          OpBranchConditional %more %head %done
          %done = OpLabel`,
        functions: `%step = OpFunction %ptr None %stepping
          %from = OpFunctionParameter %ptr
          %start = OpLabel
          %to = OpPtrAccessChain %ptr %from %u2
          OpReturnValue %to
          OpFunctionEnd`,
      }),
    );
    expect(run(module, [9]).slice(0, 8)).toEqual([9, 9, 0, 9, 0, 9, 0, 0]);
  });
});

it("compares with the second value of a compare-exchange, and stores the first", () => {
  const body = `%a = OpAtomicCompareExchange %uint %p0 %u1 %u0 %u0 %u9 %u4
    %b = OpAtomicCompareExchange %uint %p0 %u1 %u0 %u0 %u5 %u4
    OpStore %p1 %a
    OpStore %p2 %b`;
  expect(run(read(assembly({ body })), [4]).slice(0, 3)).toEqual([9, 4, 9]);
});

it("keeps scopes and semantics", () => {
  const module = read(
    assembly({
      declarations: "%releaseShared = OpConstant %uint 0x104\n%bothAll = OpConstant %uint 0x148",
      body: `OpAtomicStore %p0 %u5 %releaseShared %u1
        %a = OpAtomicIIncrement %uint %p0 %u2 %u0
        OpMemoryBarrier %u3 %releaseShared
        OpControlBarrier %u2 %u1 %bothAll`,
    }),
  );
  const ops = ["atomic.store", "atomic.add", "fence", "barrier"];
  expect(ops.map((op) => instructionsOf(module, op)[0]!.attributes)).toEqual([
    { scope: "device", order: "release", memory: "all" },
    { scope: "workgroup", order: "relaxed" },
    { scope: "subgroup", order: "release", memory: "workgroup" },
    { execution: "workgroup", scope: "device", memory: "all" },
  ]);
});

it.each([
  [2, "workgroup"],
  [3, "none"],
])("knows what a bare barrier from glslang's generator %i orders", (version, memory) => {
  const header = `; Generator: Khronos Glslang Reference Front End; ${version}\n`;
  const module = read(header + assembly({ body: "OpControlBarrier %u2 %u1 %u0" }));
  expect(instructionsOf(module, "barrier")[0]!.attributes.memory).toBe(memory);
});

it("takes qualifiers from decoration groups and from the Vulkan memory model's accesses", () => {
  const decorations = `OpDecorate %group Restrict
    OpDecorate %group NonWritable
    %group = OpDecorationGroup
    OpGroupMemberDecorate %group %Data 0`;
  const body = "%v = OpLoad %uint %p0 MakePointerVisible|NonPrivatePointer %u5";
  const [qualified] = read(assembly({ decorations, body })).globals;
  expect(qualified).toMatchObject({ restrict: true, access: "read", coherent: true });
  const [plain] = read(assembly({})).globals;
  expect(plain).toMatchObject({ restrict: undefined, access: "readWrite", coherent: undefined });
});

describe.skipIf(lacks("spirvTools"))("from glslang", () => {
  function floatsAfter(source: string, count: number) {
    const input = Float32Array.from({ length: count }, (_, index) => index);
    const output = new Float32Array(count);
    interpret(readGlsl(source), { buffers: [input, output] });
    return [...output];
  }

  it("reads a row-major matrix whole, by column and by cell", () => {
    const source = `layout(binding = 0, row_major) buffer I { mat2x3 m[2]; float one; };
      layout(binding = 1) buffer O { mat2x3 whole; vec3 column; float cell; };
      void main() { int i = int(one) - 11; whole = m[i]; column = m[0][i]; cell = m[i][0][i + 1]; }`;
    expect(floatsAfter(source, 13)).toEqual([6, 8, 10, 0, 7, 9, 11, 0, 1, 3, 5, 10, 0]);
  });

  it("writes a row-major matrix whole, by column and by cell, and leaves its padding", () => {
    const source = `layout(binding = 0) buffer I { mat2 m; };
      layout(binding = 1, row_major, std140) buffer O { mat2 a; mat2 b; };
      void main() { a = m; b[1] = m[1]; b[0][1] = 9.0; }`;
    expect(floatsAfter(source, 16)).toEqual([0, 2, 0, 0, 1, 3, 0, 0, 0, 2, 0, 0, 9, 3, 0, 0]);
  });

  it("copies a struct between layouts", () => {
    const source = `struct S { mat2 m[1]; float f[2]; };
      layout(binding = 0, row_major, std140) uniform I { S from; };
      layout(binding = 1) buffer O { S to; };
      void main() { S local = from; local.m[0][0][0] = 7.0; to = local; }`;
    expect(floatsAfter(source, 16).slice(0, 7)).toEqual([7, 4, 1, 5, 8, 12, 0]);
  });

  it("lays workgroup blocks over one another", () => {
    const module = readGlsl(`#extension GL_EXT_shared_memory_block : require
      layout(binding = 0) buffer B { int o[]; };
      shared Floats { float f[2]; };
      shared Ints { int first; int second; };
      void main() { f[1] = 1.0; o[0] = second; }`);
    expect(run(module)[0]).toBe(0x3f800000);
  });

  it("indexes an array of buffers, and measures each", () => {
    const module = readGlsl(`#extension GL_EXT_nonuniform_qualifier : require
      layout(binding = 0) buffer B { int size; int rest[]; } each[];
      void main() { for (int i = 0; i < 2; i++) each[i].size = each[i].rest.length(); }`);
    const buffers = [new Int32Array(3), new Int32Array(6)];
    interpret(module, { buffers: { each: buffers } });
    expect(buffers.map(([size]) => size)).toEqual([2, 5]);
  });

  it("keeps unused buffers, drops unused images, and names a block without an instance", () => {
    const { globals } = readGlsl(`layout(binding = 0) writeonly buffer Out { int o; };
      layout(set = 1, binding = 2) readonly buffer In { int i; } unused;
      layout(binding = 3) uniform sampler2D picture;
      shared int scratch;
      void main() { o = 1; }`);
    expect(globals.map(({ name, access, binding }) => [name, access, binding])).toEqual([
      ["Out", "write", { set: 0, binding: 0 }],
      ["unused", "read", { set: 1, binding: 2 }],
    ]);
  });
});
