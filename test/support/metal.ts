/** Checks and runs MSL with clang, against the stand-in for Metal's library in `metal/`. */

import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, statSync } from "node:fs";
import { join } from "node:path";
import koffi from "koffi";
import { inTemporaryFolder } from "../../scripts/temporary.js";
import { projectRoot } from "../../scripts/tools.js";
import { compileMsl } from "../../src/compile/msl.js";
import type { Reflection } from "../../src/compile/reflection.js";
import type { Dispatch, PipelineRequest } from "../../src/devices/driver.js";
import { checkWithClang } from "./clang.js";
import { HostDriver, type HostMemory, hostMemory } from "./host-memory.js";

const standIn = join(projectRoot, "test", "support", "metal");

const COMMON = ["-I", standIn, "-Wno-everything", "-Werror=c++11-narrowing"];

/** See metal/types.h for why there are two. */
const CHECKING = [...COMMON, "--target=x86_64", "-cl-std=clc++", "-cl-no-stdinc"];
const RUNNING = [
  ...[...COMMON, "-std=c++14", "-fsigned-char", "-fno-exceptions", "-fPIC", "-ffp-contract=off"],
  ...["-Xclang", "-fnative-half-type", "-Xclang", "-fallow-half-arguments-and-returns"],
];

/** Reports what C++ leaves undefined and the IR does not. */
const UNDEFINED = "signed-integer-overflow,shift-exponent,integer-divide-by-zero,alignment";
const SANITIZER = [`-fsanitize=${UNDEFINED}`, "-fno-sanitize-link-runtime"];

function clang(args: string[], input = ""): string {
  return execFileSync("clang++", args, { input, encoding: "utf8", stdio: "pipe" });
}

let built: { checking: string[]; running: string[]; runtime: string } | undefined;

/** Precompiles the stand-in and its runtime, unless that has been done for the same files. */
function prepared() {
  if (built) return built;
  const hash = createHash("sha256").update(clang(["--version"]) + CHECKING + RUNNING);
  for (const file of readdirSync(standIn).map((name) => join(standIn, name))) {
    hash.update(readFileSync(file)).update(String(statSync(file).mtimeMs));
  }
  const cache = join(projectRoot, "node_modules", ".cache", "heddle-metal", hash.digest("hex"));
  mkdirSync(cache, { recursive: true });
  const build = (name: string, args: string[]) => {
    const path = join(cache, name);
    if (existsSync(path)) return path;
    // Another process may be reading the cache, so the file appears whole or not at all.
    clang([...args, "-o", `${path}.${process.pid}`]);
    renameSync(`${path}.${process.pid}`, path);
    return path;
  };
  const withHeader = (flags: string[], language: string) => {
    const source = ["-x", language, join(standIn, "metal_stdlib")];
    const header = build(`${language}.pch`, [
      ...flags,
      "-S",
      "-Xclang",
      "-emit-pch",
      "-emit-llvm",
      ...source,
    ]);
    return [...flags, "-include-pch", header, "-x", language];
  };
  const runtime = build("runtime.o", ["-O1", "-fPIC", "-c", join(standIn, "runtime.cpp")]);
  built = { checking: withHeader(CHECKING, "clcpp"), running: withHeader(RUNNING, "c++"), runtime };
  return built;
}

/**
 * Rewrites, line for line, the declarations that C++ cannot have: it constructs no object in an
 * address space. `constants` holds the function constants that are set, by index.
 */
function asCpp(code: string, constants: Record<number, string> = {}): string {
  const placed = (space: string, type: string, name: string, rest: string, value = "") => {
    const memory = `static ${name}_type ${name}_memory${value};`;
    const reference = `${space} ${name}_type& ${name} = *(${space} ${name}_type*)(ulong)&${name}_memory;`;
    return `typedef ${type} ${name}_type${rest}; ${memory} ${reference}`;
  };
  return code
    .replace(
      /^constant (\w+) (\w+) \[\[function_constant\((\d+)\)\]\];$/gm,
      (_, type, name, id) => {
        return `const ${type} ${name} = ${constants[id] ?? 0}; const bool ${name}_is_defined = ${id in constants};`;
      },
    )
    .replace(/^constant (\w+) (\w+)([[\]\d]*)( = .*);$/gm, (_, type, name, rest, value) => {
      return placed("constant", type, name, rest, value);
    })
    .replace(
      /^ {2}(threadgroup(?: volatile)?) (\w+) (\w+)([[\]\d]*);$/gm,
      (_, space, type, name, rest) => {
        return placed(space, type, name, rest);
      },
    );
}

/** For each code, clang's errors, or undefined if it has none. */
export function checkMsl(codes: readonly string[]): (string | undefined)[] {
  // Clang finds no common type for two branches of one class that lie in different spaces.
  const texts = codes.map((code) => asCpp(code).replace(/ [?:] /g, "$&stand_in::copy() = "));
  return checkWithClang(prepared().checking, texts);
}

/** Tells the runtime where each lane is. The start of a loop's turn counts as the loop's end. */
function withPositions(code: string): string {
  const start = code.indexOf("kernel void");
  if (!/\b(simd|quad)_|simdgroup_(barrier|store)|hd_ballot/.test(code.slice(start))) return code;
  const lines = code.slice(start).split("\n");
  const marked = lines.map((line, at) => {
    const indent = /^( *)(for|while) .*\{$/.exec(line)?.[1];
    if (indent) {
      return `${line} stand_in::reach(${lines.indexOf(`${indent}}`, at)}); stand_in::meet(0);`;
    }
    const meets =
      /\b(simd_\w+|quad_\w+|simdgroup_(barrier|store)|hd_(ballot|load_\w+|multiply_add))\(/.test(
        line,
      );
    return meets ? `stand_in::reach(${at}); ${line}` : line;
  });
  return code.slice(0, start) + marked.join("\n");
}

/** Does what Metal does with the attributes of a kernel's parameters. */
function launcher(code: string, { entryPoint, workgroupSize: [x, y, z] }: Reflection): string {
  const local = `uint3(index % ${x}, index / ${x} % ${y}, index / ${x * y})`;
  const group = "uint3(group[0], group[1], group[2])";
  const builtIns: Record<string, string> = {
    thread_position_in_threadgroup: local,
    thread_index_in_threadgroup: "index",
    thread_position_in_grid: `${group} * uint3(${x}, ${y}, ${z}) + ${local}`,
    threadgroup_position_in_grid: group,
    threadgroups_per_grid: "uint3(grid[0], grid[1], grid[2])",
    threads_per_simdgroup: "32",
    simdgroups_per_threadgroup: String(Math.ceil((x * y * z) / 32)),
    simdgroup_index_in_threadgroup: "index / 32",
    thread_index_in_simdgroup: "index % 32",
  };
  const parameters = [...code.matchAll(/^ {4}(.+) \w+ \[\[(\w+)(?:\((\d+)\))?\]\]/gm)];
  const args = parameters.map(([, type = "", attribute = "", index]) => {
    if (attribute !== "buffer") return builtIns[attribute];
    return `${type.endsWith("&") ? "*" : ""}(${type.slice(0, -1)}*)bound[${index}]`;
  });
  return `
    namespace stand_in {
    void run(void (*)(const uint*, uint), const uint*, uint);
    static const ulong* bound;
    static const uint* grid;
    extern "C" void stand_in_launch(const ulong* buffers, const uint* groups) {
      bound = buffers;
      grid = groups;
      run([](const uint* group, uint index) { ::${entryPoint}(${args.join(", ")}); }, groups, ${x * y * z});
    }
    }`;
}

interface Pipeline {
  readonly launch: (buffers: BigUint64Array, groups: Uint32Array) => void;
  readonly fault: () => string;
  readonly reflection: Reflection;
}

export class MetalDriver extends HostDriver<Pipeline> {
  constructor(
    private readonly options: { keepSpec?: boolean; constants?: Record<number, string> } = {},
  ) {
    const types = ["int8", "int16", "int64", "f16", "f64"] as const;
    const rest = [
      "float-atomics",
      "subgroups",
      "cooperative-matrices",
      "buffer-arrays",
      "runtime-buffer-arrays",
    ] as const;
    super("MSL on a stand-in for Metal", [...types, ...rest]);
  }

  createPipeline({ module, subgroupSize }: PipelineRequest): Pipeline {
    const { keepSpec, constants } = this.options;
    const { code, reflection } = compileMsl(module, { keepSpec, subgroupSize });
    const [error] = checkMsl([code]);
    if (error) throw new Error(error);
    const { running, runtime } = prepared();
    return inTemporaryFolder((folder) => {
      const library = join(folder, "kernel.so");
      const source = withPositions(asCpp(code, constants)) + launcher(code, reflection);
      const link = ["-x", "none", runtime, "-shared", "-Wl,-Bsymbolic", "-o", library];
      clang([...running, ...SANITIZER, "-", ...link], source);
      const loaded = koffi.load(library);
      const launch = loaded.func("void stand_in_launch(void*, void*)");
      return { launch, fault: loaded.func("const char* stand_in_fault()"), reflection };
    });
  }

  dispatch(
    { launch, fault, reflection }: Pipeline,
    { buffers, push, groups }: Dispatch<HostMemory>,
  ) {
    const copyOf = (data: Uint8Array | BigUint64Array) => {
      const memory = hostMemory(data.byteLength);
      memory.bytes.set(new Uint8Array(data.buffer, data.byteOffset, data.byteLength));
      return memory;
    };
    const bound = reflection.parameters!.map((parameter) => {
      if (parameter.kind === "push") {
        return copyOf(Buffer.concat([push], Math.ceil(push.length / 16) * 16));
      }
      const memories = buffers[parameter.buffer]!;
      if (parameter.kind === "bufferCount") {
        return copyOf(BigUint64Array.of(BigInt(memories.length)));
      }
      if (parameter.kind === "byteLength") {
        return copyOf(BigUint64Array.from(memories, ({ bytes }) => BigInt(bytes.length)));
      }
      if (reflection.buffers[parameter.buffer]!.count === undefined) return memories[0]!;
      return copyOf(BigUint64Array.from(memories, ({ address }) => address));
    });
    launch(
      BigUint64Array.from(bound, ({ address }) => address),
      Uint32Array.from(groups),
    );
    // Memory that only a number points to could be collected during the call.
    bound.length = 0;
    if (fault()) throw new Error(`undefined behaviour at ${fault()}`);
  }
}
