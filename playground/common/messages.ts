/** What the page asks of a worker, and what comes back. */
import type { ElementType, Target } from "heddle";
import type { Sketch } from "./sketch.js";

export type BrowserDevice = "cpu" | "webgpu";
export type Tab = Exclude<Target, "spirv"> | "reflection";

/** A stretch of one line in the editor. Lines and columns count from 1. */
export interface Span {
  readonly line: number;
  readonly column: number;
  readonly length: number;
}

export interface Problem {
  readonly severity: "error" | "note";
  /** A finding's kind. */
  readonly kind?: string;
  readonly message: string;
  readonly hint?: string | undefined;
  readonly span?: Span | undefined;
  /** Such as the other access of a race. */
  readonly other?: { readonly label: string; readonly span: Span } | undefined;
}

/** One input of the launch form. */
export interface Field {
  readonly name: string;
  readonly type: string;
  /** The value that serves until the visitor gives one. */
  readonly guess: string;
}

export interface Signature {
  readonly entry: string;
  readonly entries: readonly string[];
  readonly summary: string;
  /** A guess. It is empty where the kernel works out its own grid. */
  readonly threads: string;
  readonly args: readonly Field[];
  readonly spec: readonly Field[];
}

/** A problem is the source's fault only if there is no signature. */
export interface Translation {
  readonly signature?: Signature | undefined;
  readonly code?: string;
  readonly problem?: Problem;
}

export interface Column {
  readonly label: string;
  readonly type: ElementType;
  readonly offset: number;
}

/** An array in a buffer, with a row for each element and a column for each of its scalars. */
export interface Series {
  readonly name: string;
  readonly written: boolean;
  readonly bytes: Uint8Array;
  readonly stride: number;
  readonly rows: number;
  readonly columns: readonly Column[];
}

export interface RunResult {
  readonly device: string;
  readonly milliseconds: number;
  /** The threads along x, in a launch of two dimensions. */
  readonly width: number | undefined;
  readonly series: readonly Series[];
}

export interface RaceOptions {
  readonly type: "u32" | "f32" | "u64";
  readonly longest: number;
  readonly devices: readonly BrowserDevice[];
}

export interface Lap {
  readonly contender: BrowserDevice | "native";
  readonly length: number;
  readonly milliseconds: number;
}

export interface Jobs {
  /** Gives assembly that stands for a SPIR-V binary. */
  disassemble(bytes: Uint8Array, name: string): Promise<string>;
  translate(sketch: Sketch, tab: Tab): Promise<Translation>;
  run(sketch: Sketch, device: BrowserDevice): Promise<RunResult>;
  check(sketch: Sketch): Promise<Problem[]>;
  /** Sends each lap as news, and gives the descriptions of the devices. */
  race(options: RaceOptions): Promise<string[]>;
}

export interface Request {
  readonly id: number;
  readonly job: keyof Jobs;
  readonly args: readonly unknown[];
}

/** Sent while a job runs. */
export type News = { readonly log: string } | { readonly lap: Lap } | { readonly progress: number };

export type Reply =
  | { readonly id: number; readonly result: unknown }
  | { readonly id: number; readonly problem: Problem };

/** How a job fails, on either side. */
export class Failure extends Error {
  constructor(readonly problem: Problem) {
    super(problem.message);
  }
}

export function problemOf(error: unknown): Problem {
  if (error instanceof Failure) return error.problem;
  return { severity: "error", message: error instanceof Error ? error.message : String(error) };
}
