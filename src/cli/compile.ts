import { extname } from "node:path";
import type { Command } from "commander";
import { compile, type Target } from "../index.js";
import { isSameFile, writeBytes } from "./files.js";
import { addSourceCommand, readSource, type SourceOptions } from "./source.js";
import { examples, UsageError } from "./usage.js";

interface Options extends SourceOptions {
  readonly to?: string;
  readonly output?: string;
  readonly reflection?: string;
}

const TARGETS_BY_EXTENSION = new Map<string, Target>([
  [".spv", "spirv"],
  [".spvasm", "spvasm"],
  [".cu", "cuda"],
  [".ir", "ir"],
]);
const TARGETS = [...TARGETS_BY_EXTENSION.values()].join(", ");

export function addCompile(parent: Command): void {
  addSourceCommand(parent, "compile", "translate a kernel for another API")
    .option("--to <target>", `${TARGETS} (default: by the output's extension)`)
    .option("-o, --output <file>", "where to write the code (default: standard output)")
    .option("--reflection <file>", "also write, as JSON, how to bind and launch the code")
    .addHelpText(
      "after",
      examples(
        "heddle compile scale.spv --to cuda",
        "heddle compile kernels.ts --entry saxpy --to spirv -o saxpy.spv",
        "heddle compile matmul.mvk.log --spec 0=128 -o matmul.cu --reflection matmul.json",
      ),
    )
    .action(compileFile);
}

async function compileFile(file: string, options: Options): Promise<void> {
  const { output } = options;
  const to = options.to ?? TARGETS_BY_EXTENSION.get(extname(output ?? "").toLowerCase());
  if (to === undefined) throw new UsageError("--to is missing", `the targets are ${TARGETS}`);
  if (to === "spirv" && output === undefined && process.stdout.isTTY) {
    throw new UsageError("SPIR-V is binary", "write it to a file with -o, or use --to spvasm");
  }
  for (const path of [output, options.reflection]) {
    if (path === undefined || !(await isSameFile(file, path))) continue;
    throw new UsageError(`writing ${path} would replace the kernel's source`);
  }
  const { kernel } = await readSource(file, options);
  const { code, reflection } = compile(kernel, { to: to as Target });
  if (output === undefined) process.stdout.write(code);
  else await writeBytes(output, code);
  if (options.reflection === undefined) return;
  await writeBytes(options.reflection, `${JSON.stringify(reflection, null, 2)}\n`);
}
