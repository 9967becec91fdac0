import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, it } from "vitest";
import { projectRoot } from "../../scripts/tools.js";
import { parseScript } from "../../src/cli/amber/index.js";
import { ScriptError, Skip } from "../../src/cli/amber/script.js";
import { compile, load } from "../../src/index.js";
import { runCommand } from "../support/command.js";
import { checkMutants } from "../support/mutate-text.js";

const root = mkdtempSync(join(tmpdir(), "heddle-amber-"));
const folder = join(root, "scripts");
mkdirSync(folder);
afterAll(() => rmSync(root, { recursive: true }));

async function run(scripts: (string | Uint8Array)[], ...options: string[]) {
  const files = scripts.map((script, at) => {
    writeFileSync(join(folder, `${at}.amber`), script);
    return join(folder, `${at}.amber`);
  });
  const { status, out, error } = await runCommand([
    "test",
    ...files,
    "--device",
    "sim",
    ...options,
  ]);
  return { status, text: (out + error).trimEnd().replaceAll(`${folder}/`, "") };
}

const PASSED = { status: 0, text: "PASS 0.amber\n1 passed, 0 failed, 0 skipped" };

const ADD = `#!amber
SHADER compute add GLSL TARGET_ENV spv1.3
#version 450
layout(constant_id = 2) const int step = 1;
layout(binding = 0) buffer Data { int data[]; };
void main() { data[gl_GlobalInvocationID.x] += step; }
END
BUFFER data DATA_TYPE int32 SIZE 4 SERIES_FROM -1 INC_BY 2
BUFFER copy DATA_TYPE int32 DATA 0 0 # Größe: 4
  0 0x0 END
PIPELINE compute first
  ATTACH add
  BIND BUFFER data AS storage DESCRIPTOR_SET 0 BINDING 0
END
DERIVE_PIPELINE second FROM first
  ATTACH add \\
    SPECIALIZE 2 AS int32 -10 SPECIALIZE 9 AS uint32 0
  BIND BUFFER data AS storage_dynamic DESCRIPTOR_SET 0 BINDING 0 OFFSET 8
END
REPEAT 3
  RUN first 4 1 1
END
RUN second 2 1 1
COPY data TO copy
EXPECT data IDX 0 EQ 2 4 -4 -2
EXPECT data IDX 8 LT 0 0
EXPECT data IDX 4 TOLERANCE 50% EQ 3
EXPECT copy EQ_BUFFER data
`;

const SCALE = `[require]
shaderInt64
fence_timeout 100
[compute shader]
#version 450
layout(push_constant) uniform Push { float factor; };
layout(set = 1, binding = 2) uniform Turn { mat2 turn; };
layout(binding = 0) buffer Data { vec3 data[]; };
void main() { data[1] = vec3(turn * data[0].xy, data.length()) * factor; }
[test]
ssbo 0 2
ssbo 0 subdata vec3 0 1 2 3
uniform ubo 1:2 mat2 0 0 1 \\
  -1 0
uniform float 0 0.5
compute 1 1 1
probe ssbo vec3 0:0 0 == 1 2 3  -1 0.5 1
tolerance 0.2 0.2 10% 0
probe ssbo vec3 0:0 16 ~= -1.1 0.6 1.1
`;

function script(shader: string, buffers: string, pipeline: string, rest: string) {
  return `#!amber\nSHADER compute s ${shader}\n${buffers}\nPIPELINE compute p\nATTACH s ${pipeline}\nEND\n${rest}`;
}

const BIND = "\nBIND BUFFER b AS storage DESCRIPTOR_SET 0 BINDING 0";

describe("heddle test", () => {
  it.each([ADD, SCALE])("passes script %#, however it is saved", async (text) => {
    expect(await run([text])).toEqual(PASSED);
    const saved = `\uFEFF${text.replaceAll("\n", "\r\n").replaceAll("  ", "\t")}`;
    expect(await run([saved])).toEqual(PASSED);
    expect(await run([Buffer.from(saved, "utf16le")])).toEqual(PASSED);
  });

  it("prints a line for each script, and what went wrong", async () => {
    const skipped = ADD.replace("SHADER", "DEVICE_FEATURE sparseBinding\nSHADER");
    const wrong = ADD.replace("2 4 -4 -2", "2 5 -4 7").replace("COPY data TO copy", "");
    expect(await run([ADD, wrong, skipped])).toEqual({
      status: 1,
      text: [
        "PASS 0.amber",
        "FAIL 1.amber",
        "  1.amber:25: data at index 1 (byte 4): expected 5, actual 4; 2 values are wrong",
        "  1.amber:28: copy at index 0 (byte 0): expected 2 as in data, actual 0; 4 values are wrong",
        "SKIP 2.amber: needs sparseBinding",
        "1 passed, 1 failed, 1 skipped",
      ].join("\n"),
    });
  });

  it.each([
    ["-1.1 0.6 1.1", "-1.1 0.6 1.2", "expected 1.2 within 10%, actual 1"],
    ["float 0 0.5", "float 0 nan", "expected -1.1 within 0.2, actual NaN"],
    ["0:0 16 ~=", "0:0 32 ~=", "buffer 0:0 has 32 bytes, so it has no value at byte 32"],
  ])("fails with %s as %s", async (from, to, text) => {
    expect(await run([SCALE.replace(from, to)])).toEqual({
      status: 1,
      text: expect.stringContaining(text),
    });
  });

  it.each([
    ["+= step", "+= stpe", "0.amber:6:48:"],
    ["RUN second", "RUN third", '0.amber:23:5: there is no pipeline "third"'],
    ["LT 0 0", "LT 0 0.5", '0.amber:26:24: expected a value of type i32, not "0.5"'],
    ["SIZE 4", "SIZE 4000000000", "too large"],
    ["OFFSET 8", "OFFSET 80", "past the end of data"],
    ["BINDING 0\n", "BINDING 1\n", /0\.amber:21: argument .* is missing/],
    ["}\nEND", "}", "0.amber:"],
  ])("exits with 2 for %s as %s, and goes on", async (from, to, message) => {
    const { status, text } = await run([ADD.replace(from, to), SCALE]);
    expect(status).toBe(2);
    expect(text).toMatch(message);
    expect(text).toContain("1 passed, 1 failed, 0 skipped");
  });

  it("skips graphics, and stops a script that never ends", async () => {
    const endless = ADD.replace("data[gl_", "while (data[1] < 9) data[gl_").replace(
      "first 4",
      "first 1",
    );
    const { text } = await run(["[vertex shader passthrough]", endless], "--timeout", "1");
    expect(text).toMatch(/SKIP 0.amber: needs vertex shaders\nFAIL 1.amber\n.*1.amber:21/);
  });

  it("lays out structs", async () => {
    const shader = `GLSL
#version 450
struct Item { vec3 a; int b; float c[2]; mat2 m; };
layout(std140, binding = 0) buffer B { Item items[]; };
void main() { items[1].b = int(items[0].a.z + items[0].c[1] + items[0].m[1].x) + items[0].b; }
END`;
    const buffers = `STRUCT item\nvec3<float> a\nint32 b\nfloat[2] c\nmat2x2<float> m\nEND
BUFFER b DATA_TYPE item STD140 SIZE 2 SERIES_FROM 1 INC_BY 1`;
    const rest = "RUN p 1 1 1\nEXPECT b IDX 80 EQ 11 12 13 22";
    expect(await run([script(shader, buffers, BIND, rest)])).toEqual(PASSED);
  });

  it("takes SPIR-V as assembly and as hex", async () => {
    const assembly = readFileSync(join(projectRoot, "examples", "scale.spvasm"), "utf8");
    const hex = Buffer.from(compile(load(assembly), { to: "spirv" }).code).toString("hex");
    const buffers = "BUFFER b DATA_TYPE float DATA 1 2 END\nBUFFER f DATA_TYPE float DATA 3 END";
    for (const shader of [`SPIRV-ASM\n${assembly}`, `SPIRV-HEX\n${hex.replace(/../g, "0x$& ")}`]) {
      const pipeline = `${BIND}\nBIND BUFFER f AS push_constant`;
      const text = script(
        `${shader}\nEND`,
        buffers,
        pipeline,
        "RUN p 1 1 1\nEXPECT b IDX 0 EQ 3 6",
      );
      expect(await run([text])).toEqual(PASSED);
    }
  });

  it("refuses a word among the bytes of hex", async () => {
    const { text } = await run([script("SPIRV-HEX\n03 02 123\nEND", "", "", "")]);
    expect(text).toContain('0.amber:3:7: expected a number in hex, not "123"');
  });

  it("takes WGSL", async () => {
    const shader = `WGSL
@id(4) override scale = 1u;
@group(0) @binding(0) var<storage, read_write> b: array<u32>;
@compute @workgroup_size(2) fn fill(@builtin(local_invocation_index) i: u32) { b[i] = i * scale; }
END`;
    const pipeline = `SPECIALIZE 4 AS uint32 7${BIND}`;
    const rest = "RUN p 1 1 1\nEXPECT b IDX 0 EQ 0 7 9";
    expect(
      await run([script(shader, "BUFFER b DATA_TYPE uint32 SIZE 3 FILL 9", pipeline, rest)]),
    ).toEqual(PASSED);
  });

  it.each([
    ["", "SPECIALIZE 0 AS uint32 2", "13 23"],
    ["__attribute__((reqd_work_group_size(2, 1, 1)))", "", "13 23"],
  ])("takes OpenCL C %s", async (attribute, size, wanted) => {
    const shader = `OPENCL-C
kernel ${attribute} void k(int factor, /* a, b */ global int* out, local int* tile, int bias) {
  tile[get_local_id(0) + 2] = (get_local_id(0) + 1) * factor;
  out[get_global_id(0)] = tile[get_local_id(0) + 2] + bias + EXTRA;
}
END`;
    const pipeline = `ENTRY_POINT k ${size} SPECIALIZE 3 AS uint32 4
COMPILE_OPTIONS s\n-DEXTRA=2 -cl-fast-relaxed-math\nEND
BIND BUFFER b KERNEL ARG_NUMBER 1
SET KERNEL ARG_NAME factor AS int32 10
SET KERNEL ARG_NUMBER 3 AS int32 1`;
    const rest = `RUN p 1 1 1\nEXPECT b IDX 0 EQ ${wanted} 0`;
    expect(
      await run([script(shader, "BUFFER b DATA_TYPE int32 SIZE 3 FILL 0", pipeline, rest)]),
    ).toEqual(PASSED);
  });

  it("reads files in the script's folder, and no others", async () => {
    const withFiles = (data: string, header: string) => {
      const shader = `GLSL
#version 450
#extension GL_GOOGLE_include_directive : require
#include "${header}"
layout(binding = 0) buffer B { int b[]; };
void main() { b[0] += STEP; }
END`;
      const buffers = `VIRTUAL_FILE "own.h"\n#define STEP 1\nEND\nBUFFER b DATA_TYPE int32 SIZE 2 FILE TEXT ${data}`;
      return run([script(shader, buffers, BIND, "RUN p 1 1 1\nEXPECT b IDX 0 EQ 6 7")]);
    };
    for (const place of [root, folder]) {
      writeFileSync(join(place, "data.txt"), "5\n7");
      writeFileSync(join(place, "step.h"), "#define STEP 1");
    }
    symlinkSync(join(root, "data.txt"), join(folder, "link.txt"));
    expect(await withFiles("data.txt", "step.h")).toEqual(PASSED);
    expect(await withFiles("data.txt", "own.h")).toEqual(PASSED);
    for (const outside of ["../data.txt", "link.txt", join(root, "data.txt")]) {
      expect((await withFiles(outside, "step.h")).text).toContain("in the script's folder");
    }
    expect((await withFiles("data.txt", "../step.h")).text).toContain("was not found");
  });

  it.each([ADD, SCALE])("gives only its own errors for mutants of script %#", (text) => {
    const isOwn = (error: unknown) => error instanceof ScriptError || error instanceof Skip;
    checkMutants(text, 1000, (mutant) => parseScript("k.amber", mutant), isOwn);
  });
});
