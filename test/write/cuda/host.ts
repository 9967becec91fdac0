/** Runs CUDA output on the host, under g++'s sanitiser for undefined behaviour. See host.h. */

import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { inTemporaryFolder } from "../../../scripts/temporary.js";
import type { Reflection } from "../../../src/compile/reflection.js";

export interface HostLaunch {
  readonly code: string;
  readonly reflection: Reflection;
  /** For each of `reflection.buffers`, its contents or a list of them. They change in place. */
  readonly buffers: readonly (ArrayBufferView | readonly ArrayBufferView[])[];
  readonly push?: ArrayBufferView;
  readonly groups?: readonly number[];
}

const FLAGS = [
  ...["-std=c++17", "-w", "-fno-strict-aliasing", "-ffp-contract=off", "-fno-sanitize-recover=all"],
  ...[
    "-fsanitize=undefined,float-cast-overflow",
    "-fno-sanitize=bounds",
    "-I",
    import.meta.dirname,
  ],
];

function withoutAssembly(code: string): string {
  const statement = /asm(?: volatile)?\("([\w.<>]+)[^"]*"([^;]*);/g;
  const ballot = /asm volatile\("[^"]*vote\.sync\.ballot[^"]*"[^;]*;/g;
  const plain = code
    .replace(ballot, "lanes = __ballot_sync(mask, word != 0);")
    .replace(/extern __shared__ .* hd_shared\[\]/, "char* hd_shared = host::dynamicShared")
    .replace(/"cp\.async\.c[ag]\S+ \[%0\], \[%1\], (\d+)/g, '"cp.async<$1>');
  return plain.replace(statement, (_, opcode: string, rest: string) => {
    const bare = rest.replace("unsigned(__cvta_generic_to_shared(cell))", "cell");
    const operands = [...bare.matchAll(/"[=+]?\w"(\((?:[^()]|\([^()]*\))*\))/g)].map((m) => m[1]);
    const ordered = /^(ld|st|atom|fence)\./.test(opcode);
    const parts = opcode.split(".").filter((_, at, all) => {
      return !ordered || at === 0 || (all[0] === "atom" && at === 4);
    });
    return `ptx_${parts.join("_")}(${operands.join(", ")});`;
  });
}

/** Builds one program for all the launches, and gives what they printed. */
export function runOnHost(launches: readonly HostLaunch[]): string {
  const offsets = new Map<ArrayBufferView, number>();
  let total = 0;
  const address = (view: ArrayBufferView): string => {
    if (!offsets.has(view)) offsets.set(view, total);
    total = Math.max(total, offsets.get(view)! + Math.ceil(view.byteLength / 16) * 16 + 16);
    return `host::ull(memory + ${offsets.get(view)})`;
  };
  const starts = launches.map(({ reflection, buffers, push, groups = [] }, index) => {
    const values = reflection.parameters!.map((parameter) => {
      if (parameter.kind === "push") return `(void*)${address(push!)}`;
      const bound = [buffers[parameter.buffer]!].flat();
      if (parameter.kind === "bufferCount") return `new host::ull{${bound.length}}`;
      const entries = bound.map((view) =>
        parameter.kind === "buffer" ? address(view) : view.byteLength,
      );
      const table = `new host::ull[${entries.length}]{${entries}}`;
      return reflection.buffers[parameter.buffer]!.count ? `new void*{${table}}` : table;
    });
    const call = `k${index}::heddle::${reflection.entryPoint}`;
    const args = values.map((_, at) => `host::Argument{values[${at}]}`);
    const grid = [0, 1, 2].map((axis) => groups[axis] ?? 1);
    return `{ static void* values[] = {${[...values, 0]}};
      host::launch({${grid}}, {${reflection.workgroupSize}}, [] { ${call}(${args}); }); }`;
  });
  const kernels = launches.map(({ code }, index) => {
    return `namespace k${index} {\n${withoutAssembly(code).replace('extern "C" ', "")}}`;
  });
  const memory = new Uint8Array(total);
  const bytesOf = (view: ArrayBufferView) =>
    new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
  for (const [view, offset] of offsets) memory.set(bytesOf(view), offset);
  const recent = launches.some(({ reflection }) => reflection.languageVersion === "sm_80");
  const source = `#include "host.h"\n${recent ? '#include "tensor-cores.h"' : ""}\n${kernels.join("\n")}
    alignas(16) static char memory[${total} + 1];
    int main(int, char** arguments) {
      FILE* file = fopen(arguments[1], "r+b");
      fread(memory, 1, ${total}, file);
      ${starts.join("\n")}
      rewind(file);
      fwrite(memory, 1, ${total}, file);
    }`;
  return inTemporaryFolder((folder) => {
    const [program, data] = [join(folder, "program"), join(folder, "memory")];
    writeFileSync(data, memory);
    execFileSync("g++", [...FLAGS, "-o", program, "-x", "c++", "-"], { input: source });
    const printed = execFileSync(program, [data], { encoding: "utf8", timeout: 60_000 });
    const after = readFileSync(data);
    for (const [view, at] of offsets) bytesOf(view).set(after.subarray(at, at + view.byteLength));
    return printed;
  });
}
