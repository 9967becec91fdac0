import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Lends `work` an empty folder, which is gone when it returns. */
export function inTemporaryFolder<Result>(work: (folder: string) => Result): Result {
  const folder = mkdtempSync(join(tmpdir(), "heddle-"));
  try {
    return work(folder);
  } finally {
    rmSync(folder, { recursive: true });
  }
}
