import { existsSync } from "node:fs";
import { defineConfig, type ViteUserConfig } from "vitest/config";
import type { InlineConfig } from "vitest/node";
import { importBuilt } from "./scripts/test-build.js";
import { toolEnvironment, toolPaths } from "./scripts/tools.js";

// Set before the workers start, so that native libraries see the variables too.
Object.assign(process.env, toolEnvironment());

/** PoCL's LLVM clashes with lavapipe's, and a mock libcuda would stay loaded for other files. */
const ISOLATED = ["test/**/{opencl,pocl}.test.ts", "test/devices/cuda/*.test.ts"];

/** These share one packed and installed copy of the package. */
const INSTALLED = ["test/{package,playground}/*.test.ts"];

const validates = existsSync(toolPaths.validationLayer);

function project(files: InlineConfig): ViteUserConfig {
  return {
    plugins: [importBuilt],
    test: {
      ...files,
      server: { deps: { external: [/[\\/]\.built[\\/]/] } },
      env: {
        HEDDLE_VERIFY: "1",
        HEDDLE_VALIDATE: validates ? "1" : "",
        // Compiling takes lavapipe longer than running.
        GALLIVM_PERF: "nopt",
      },
      pool: "forks",
      maxWorkers: "100%",
      testTimeout: 240_000,
      hookTimeout: 240_000,
    },
  };
}

export default defineConfig({
  test: {
    globalSetup: "scripts/test-build.ts",
    projects: [
      // Sharing a process keeps the compiler loaded and warm from one file to the next.
      project({
        name: "shared",
        include: ["{test,examples}/**/*.test.ts"],
        exclude: [...ISOLATED, ...INSTALLED],
        isolate: false,
      }),
      project({ name: "isolated", include: ISOLATED }),
      project({ name: "installed", include: INSTALLED, globalSetup: "test/package/setup.ts" }),
    ],
  },
});
