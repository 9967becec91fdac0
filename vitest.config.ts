import { existsSync } from "node:fs";
import { join } from "node:path";
import { defineConfig } from "vitest/config";
import { projectRoot, toolEnvironment, toolPaths } from "./scripts/tools.js";

// Set before the workers start, so that native libraries see the variables too.
Object.assign(process.env, toolEnvironment());

/** PoCL's LLVM clashes with lavapipe's, and a mock libcuda would stay loaded for other files. */
const ISOLATED = ["test/**/{opencl,pocl}.test.ts", "test/devices/cuda/*.test.ts"];

const validates = existsSync(toolPaths.validationLayer);

export default defineConfig({
  resolve: { alias: { heddle: join(projectRoot, "src", "index.ts") } },
  test: {
    env: { HEDDLE_VERIFY: "1", HEDDLE_VALIDATE: validates ? "1" : "" },
    pool: "forks",
    maxWorkers: "100%",
    testTimeout: 120_000,
    hookTimeout: 120_000,
    projects: [
      // Sharing a process keeps the compiler loaded and warm from one file to the next.
      {
        extends: true,
        test: { name: "shared", include: ["test/**/*.test.ts"], exclude: ISOLATED, isolate: false },
      },
      { extends: true, test: { name: "isolated", include: ISOLATED } },
    ],
  },
});
