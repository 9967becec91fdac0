import { vi } from "vitest";
import { main } from "../../src/cli/main.js";

/** Runs the command in this process. */
export async function runCommand(words: string[]) {
  const result = { status: -1, out: "", error: "" };
  const collect = (into: "out" | "error", end: string) => (text: unknown) => {
    result[into] += `${text}${end}`;
    return true;
  };
  const spies = [
    vi.spyOn(process.stdout, "write").mockImplementation(collect("out", "")),
    vi.spyOn(process.stderr, "write").mockImplementation(collect("error", "")),
    vi.spyOn(console, "log").mockImplementation(collect("out", "\n")),
    vi.spyOn(console, "error").mockImplementation(collect("error", "\n")),
  ];
  result.status = await main(words);
  for (const spy of spies) spy.mockRestore();
  return result;
}
