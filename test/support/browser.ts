import { toolPaths } from "../../scripts/tools.js";

/** For `chromium.launch`. WebGPU runs on SwiftShader. */
export const CHROMIUM = {
  executablePath: toolPaths.chromium,
  args: [
    "--enable-unsafe-webgpu",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
  ],
};

export const ISOLATION = {
  "cross-origin-opener-policy": "same-origin",
  "cross-origin-embedder-policy": "require-corp",
};
