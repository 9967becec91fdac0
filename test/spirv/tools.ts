import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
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
