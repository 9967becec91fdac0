/** The table's shape, and what a cell in it can hold. It loads no driver and no compiler. */
import type { Suite } from "../../test/support/corpus.js";
import type { Trial } from "./determinism.js";
import type { Buffers } from "./inputs.js";

/** What the original module left on lavapipe, on inputs for which it is deterministic. */
export interface Baseline {
  /** Whether that took a workgroup of one invocation. */
  readonly oneInvocation: boolean;
  readonly subgroupSize: number;
  readonly runs: readonly { readonly trial: Trial; readonly expected: Buffers }[];
}

export type Outcome =
  | { readonly kind: "passed"; readonly baseline?: Baseline }
  /** Heddle declined with a message and a line, or a peer declined. It counts, but is no fault. */
  | { readonly kind: "refused"; readonly detail: string }
  /** Wrong code, wrong bytes, a crash, a hang, or an error without a place. */
  | { readonly kind: "failed"; readonly detail: string }
  /** The check does not apply to this module, which leaves both sides of the fraction. */
  | { readonly kind: "setAside"; readonly reason: string; readonly detail?: string };

export const PASSED: Outcome = { kind: "passed" };

const EVERY_SUITE: readonly Suite[] = ["spvasm", "glslang-dis", "glsl"];
/** Those that the peers can read too. */
const PEER_SUITES: readonly Suite[] = ["spvasm", "glsl"];

export interface Row {
  readonly title: string;
  readonly suites: readonly Suite[];
  /** Whether a reference tool takes Heddle's code, and the least share for which it must. */
  readonly accepted?: { readonly by: string; readonly target: number };
  /** What runs the code, to be compared with the original module on lavapipe. */
  readonly runs?: string;
  readonly peer?: string;
}

export const ROWS = {
  spirv: {
    title: "SPIR-V",
    suites: EVERY_SUITE,
    accepted: { by: "spirv-val", target: 0.97 },
    runs: "lavapipe",
  },
  cuda: { title: "CUDA", suites: EVERY_SUITE, accepted: { by: "NVRTC", target: 0.95 } },
  wgsl: {
    title: "WGSL",
    suites: PEER_SUITES,
    accepted: { by: "Dawn", target: 0.95 },
    runs: "Dawn on lavapipe",
    peer: "naga-wasm, then Dawn",
  },
  msl: {
    title: "MSL",
    suites: PEER_SUITES,
    accepted: { by: "clang, stand-in", target: 0.97 },
    runs: "the stand-in",
    peer: "SPIRV-Cross, not compiled",
  },
  glsl: {
    title: "GLSL",
    suites: PEER_SUITES,
    accepted: { by: "glslang, spirv-val", target: 0.95 },
    runs: "lavapipe",
    peer: "SPIRV-Cross, then glslang",
  },
  opencl: {
    title: "OpenCL C",
    suites: PEER_SUITES,
    accepted: { by: "clang", target: 0.9 },
    runs: "PoCL",
  },
  readGlsl: {
    title: "GLSL as input",
    suites: ["glsl"],
    accepted: { by: "Heddle alone", target: 0.95 },
    runs: "lavapipe",
  },
  vulkan: { title: "vulkan device", suites: EVERY_SUITE, runs: "lavapipe" },
  cpu: { title: "cpu device", suites: EVERY_SUITE, runs: "Node" },
  sim: { title: "sim device", suites: EVERY_SUITE, runs: "Node" },
} as const satisfies Record<string, Row>;

export type RowName = keyof typeof ROWS;
export const CELLS = ["accepted", "runs", "peer"] as const;
type Cell = (typeof CELLS)[number];

/** One cell of the table. `original` is the run that every `runs` cell is compared with. */
export type CheckName =
  "original" | { [Name in RowName]: `${Name}.${keyof (typeof ROWS)[Name] & Cell}` }[RowName];

export function checksOf(rows: readonly RowName[], suite: Suite): CheckName[] {
  const checks = rows.flatMap((name) => {
    const row: Row = ROWS[name];
    const cells = row.suites.includes(suite) ? CELLS.filter((cell) => row[cell]) : [];
    return cells.map((cell) => `${name}.${cell}` as CheckName);
  });
  return checks.some((check) => check.endsWith(".runs")) ? ["original", ...checks] : checks;
}

export interface Result {
  readonly module: string;
  readonly check: CheckName;
  readonly outcome: Outcome;
  readonly seconds: number;
}
