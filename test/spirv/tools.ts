import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { inTemporaryFolder } from "../../scripts/temporary.js";
import { wordsOf } from "../../src/spirv/decode.js";
import { sharedPath } from "../support/needs.js";

/** What Khronos's assembler makes of the text. */
export function spirvAs(text: string) {
  const args = ["--preserve-numeric-ids", "--target-env", "spv1.6", "-o", "-", "-"];
  return wordsOf(execFileSync("spirv-as", args, { input: text, stdio: "pipe" }));
}

/** The names and texts of the files in one folder of the corpus. */
export function corpusFiles(folder: string) {
  return readdirSync(sharedPath("corpus", folder)).map((name) => ({
    name,
    text: readFileSync(sharedPath("corpus", folder, name), "utf8"),
  }));
}

/** What glslang makes of a compute shader: the binary, and its own disassembly of it. */
export function glslang(source: string, flags: string[] = []) {
  return inTemporaryFolder((cwd) => {
    writeFileSync(join(cwd, "kernel.comp"), source);
    const args = ["-V", "-H", "--target-env", "vulkan1.2", ...flags, "kernel.comp"];
    const listing = execFileSync("glslangValidator", args, {
      cwd,
      encoding: "utf8",
      stdio: "pipe",
    });
    const bytes = readFileSync(join(cwd, "comp.spv"));
    return { bytes, words: wordsOf(bytes), listing };
  });
}
