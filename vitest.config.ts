import { existsSync } from "node:fs";
import { join } from "node:path";
import { defineConfig } from "vitest/config";
import { projectRoot, toolEnvironment, toolPaths } from "./scripts/tools.js";

// Set before the workers start, so that native libraries see the variables too.
Object.assign(process.env, toolEnvironment());

const validates = existsSync(toolPaths.validationLayer);

export default defineConfig({
  resolve: { alias: { heddle: join(projectRoot, "src", "index.ts") } },
  test: {
    include: ["test/**/*.test.ts"],
    env: { HEDDLE_VERIFY: "1", HEDDLE_VALIDATE: validates ? "1" : "" },
    pool: "forks",
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
