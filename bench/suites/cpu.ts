/** The six example kernels on the `cpu` device, against lavapipe running our SPIR-V of them. */
import { type Device, HeddleError, open } from "../../src/index.js";
import { type Workload, workloads } from "../cpu/workloads.js";
import type { Row } from "../support/suite.js";
import { geometricMean, race, type Timer } from "../support/timing.js";

/** Runs the workload once and checks it, then gives a function that times another run. */
async function contender(device: Device, workload: Workload): Promise<Timer> {
  const { run, read } = workload.prepare(device);
  await run();
  const result = await read();
  for (const [index, wanted] of workload.expected()) {
    if (Math.abs(result[index]! - wanted) <= workload.tolerance * Math.max(1, Math.abs(wanted))) {
      continue;
    }
    throw new Error(
      `${workload.name} on ${device.name}: [${index}] is ${result[index]}, not ${wanted}`,
    );
  }
  return () => device.time(run);
}

export async function* suite(): AsyncGenerator<Row | string> {
  const lavapipe = await open("vulkan", { adapter: "llvmpipe" }).catch((error) => {
    if (error instanceof HeddleError) return undefined;
    throw error;
  });
  if (!lavapipe) {
    yield "lavapipe is not installed; see scripts/install-tools.sh";
    return;
  }
  const cpu = await open("cpu");
  yield `${cpu.info.description}, against ${lavapipe.info.description}`;
  const rows: Row[] = [];
  for (const workload of workloads()) {
    const [oursMs, peerMs] = await race([
      await contender(cpu, workload),
      await contender(lavapipe, workload),
    ]);
    rows.push({
      name: workload.name,
      peer: "lavapipe",
      oursMs: oursMs!,
      peerMs: peerMs!,
      target: 0.6,
    });
    yield rows.at(-1)!;
  }
  const oursMs = geometricMean(rows.map((row) => row.oursMs));
  const peerMs = geometricMean(rows.map((row) => row.peerMs));
  yield { name: "geometric mean", peer: "lavapipe", oursMs, peerMs, target: 2 };
  cpu.close();
  lavapipe.close();
}
