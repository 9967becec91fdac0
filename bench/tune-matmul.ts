/** Times matmul's tile shapes on one device, and with `--write` puts the best in its tables. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Argument, program } from "commander";
import writeFileAtomic from "write-file-atomic";
import { projectRoot, toolEnvironment } from "../scripts/tools.js";
import { autotune, type Device, type DeviceName, open, type Trial } from "../src/index.js";
import { withCall } from "../src/library/common/call.js";
import {
  byCacheBlocks,
  byCooperativeTiles,
  byMatrixVector,
  byRegisterTiles,
  type Method,
  type Problem,
} from "../src/library/device/matmul/methods.js";
import { multiplyBy, unitOf } from "../src/library/device/matmul/plan.js";
import type { Measured, Shapes } from "../src/library/tuning/matmul-shapes.js";
import { Product } from "./gemm/product.js";
import { SIZES, variantsFor } from "./gemm/variants.js";

type Role = keyof Shapes;

interface Options {
  readonly seconds: number;
  readonly shrink: number;
  readonly write?: boolean;
}

const TABLE = join(projectRoot, "src", "library", "tuning", "matmul-measured.ts");

function methodsOn({ info }: Device): {
  [Name in Role]: (problem: Problem, shape: Shapes[Name]) => Method;
} {
  const cooperative = (problem: Problem, tile: Shapes["cooperativeLarge"]): Method => {
    const unit = unitOf(info);
    if (!unit) throw new Error(`${info.description} has no cooperative matrices of f16`);
    return byCooperativeTiles(problem, tile, unit);
  };
  return {
    large: byRegisterTiles,
    small: byRegisterTiles,
    cooperativeLarge: cooperative,
    cooperativeSmall: cooperative,
    blockLarge: byCacheBlocks,
    blockSmall: byCacheBlocks,
    byRows: byMatrixVector,
    byColumns: byMatrixVector,
  };
}

/** As the tables spell it. */
function literal(value: unknown): string {
  if (typeof value !== "object") return JSON.stringify(value);
  const members = Object.entries(value!).map(([name, member]) => `${name}: ${literal(member)}`);
  return `{ ${members.join(", ")} }`;
}

function outcomeOf(trial: Trial, product: Product): string {
  if (trial.status === "timed") return `${trial.ms.toPrecision(4)} ms, ${product.rate(trial.ms)}`;
  return trial.status === "wrong" ? "WRONG" : `refused: ${trial.error.reason}`;
}

async function tune<Name extends Role>(
  device: Device,
  role: Name,
  { seconds, shrink }: Options,
): Promise<Measured<unknown>> {
  const [m, n, k] = Object.values(SIZES[role]).map((size) => Math.ceil(size / shrink));
  const type = role.startsWith("cooperative") ? "f16" : "f32";
  const layout = { transposeA: role === "byColumns", transposeB: false };
  const product = new Product(type, { m, n, k }, layout);
  const problem: Problem = { type, m, n, k, ...layout, batch: 1, repeatA: 1, repeatB: 1 };
  const { a, b, out: c } = product.upload(device);
  const { variant, ms, trials } = await autotune(device, {
    variants: variantsFor(device.info)[role] as Shapes[Name][],
    build(shape: Shapes[Name]): Method {
      const method = methodsOn(device)[role](problem, shape);
      const kernel = method.kernel();
      return { ...method, kernel: () => kernel };
    },
    run: (method) =>
      withCall("tune", device, (call) => multiplyBy(call, method, problem, { a, b, c })),
    outputs: [c],
    verify: (result) => product.isRight(result),
    timeLimit: seconds * 1000,
    onTrial(trial): void {
      console.log(`${device.name} ${role} ${literal(trial.variant)} ${outcomeOf(trial, product)}`);
    },
  });
  const retimed = trials.map((trial) => (trial.status === "timed" ? trial.ms.toPrecision(4) : "-"));
  console.log(`${device.name} ${role}, in the end: ${retimed.join(" ")}`);
  for (const buffer of [a, b, c]) buffer.destroy();
  const on = device.info.description;
  return { shape: variant, ms: Number(ms.toPrecision(3)), size: product.name, on };
}

function writeRow(key: string, row: string): void {
  const lines = readFileSync(TABLE, "utf8").trimEnd().split("\n");
  const isRow = (line: string): boolean => line.startsWith('  "');
  const rows = [...lines.filter((line) => isRow(line) && !line.startsWith(key)), row].sort();
  const head = lines.slice(0, -1).filter((line) => !isRow(line));
  writeFileAtomic.sync(TABLE, `${[...head, ...rows, lines.at(-1)].join("\n")}\n`);
}

program
  .argument("<device>")
  .addArgument(new Argument("<roles...>").choices(Object.keys(SIZES)))
  .option("--seconds <n>", "begin no variant after so long on a role", Number, 60)
  .option("--shrink <n>", "divide every size, to try the script on a slow device", Number, 1)
  .option("--write", "put the best shapes in src/library/tuning/matmul-measured.ts")
  .action(async (name: DeviceName, roles: Role[], options: Options) => {
    Object.assign(process.env, toolEnvironment());
    const device = await open(name);
    for (const role of roles) {
      const key = `  "${name} ${role}":`;
      try {
        const row = `${key} ${literal(await tune(device, role, options))},`;
        console.log(row);
        if (options.write) writeRow(key, row);
      } catch (error) {
        console.log(`${name} ${role} FAILED: ${(error as Error).message}`);
        process.exitCode = 1;
      }
    }
    device.close();
  });
await program.parseAsync();
