/** Runs library calls on `cuda` against CUB, and on `vulkan` and `webgpu` against `cuda`. */
import {
  type Device,
  type DeviceBuffer,
  type DeviceName,
  type HeddleError,
  listDevices,
} from "../../src/index.js";
import { onDevices } from "../support/devices.js";
import type { Row } from "../support/suite.js";
import { geometricMean } from "../support/timing.js";
import { checksum, timeOnDevice } from "./data.js";
import { hasNvcc, type Peer, type PeerResult, runPeers } from "./peers.js";

export interface Prepared {
  /** Queues the work, and waits for none of it. */
  run(): Promise<unknown>;
  /** In the order of the peer's checksums. */
  readonly outputs: readonly DeviceBuffer[];
  /** The rest of its buffers. These and the outputs are destroyed after the case. */
  readonly inputs: readonly DeviceBuffer[];
  /** How much of the first output is written, if not all. */
  written?(): Promise<number>;
}

export interface Case {
  readonly name: string;
  /** The fastest of them counts. */
  readonly peers: readonly Peer[];
  /** The least speed wanted on `cuda`: for the case itself, or for its group's geometric mean. */
  readonly target?: number;
  readonly group?: string;
  /** What the algorithm must read and write, for its share of the speed of a copy. */
  readonly bytes: number;
  prepare(device: Device): Promise<Prepared>;
}

/** From `PORTABLE_LENGTH` elements up, as multiples of the speed on `cuda`. */
const PORTABLE_TARGETS: Partial<Record<DeviceName, number>> = { vulkan: 0.8, webgpu: 0.5 };
const PORTABLE_LENGTH = 2 ** 24;
const COPY_LENGTH = 2 ** 28;
const COPY: Peer = `copy:${COPY_LENGTH}`;

function lengthOf({ peers }: Case): number {
  return Number(peers[0].split(":")[1]);
}

/** Times a case, and checks its last run against the checksums of CUB's verified result. */
export async function measure(device: Device, subject: Case, peer: PeerResult): Promise<number> {
  const prepared = await subject.prepare(device);
  try {
    const ms = await timeOnDevice(device, () => prepared.run());
    for (const [index, expected] of peer.checksums.entries()) {
      const length = index === 0 ? await prepared.written?.() : undefined;
      if ((await checksum(device, prepared.outputs[index], length)) === expected) continue;
      throw new Error(`${subject.name} on ${device.name}: output ${index} differs from CUB's`);
    }
    return ms;
  } finally {
    for (const buffer of [...prepared.inputs, ...prepared.outputs]) buffer.destroy();
  }
}

function* groupRows(rows: ReadonlyMap<Case, Row>): Generator<Row> {
  const cases = [...rows.keys()];
  for (const group of new Set(cases.flatMap(({ group }) => group ?? []))) {
    const members = cases.filter((subject) => subject.group === group);
    const mean = (side: "oursMs" | "peerMs"): number => {
      return geometricMean(members.map((subject) => rows.get(subject)![side]));
    };
    const times = { oursMs: mean("oursMs"), peerMs: mean("peerMs") };
    yield { name: `${group}, geometric mean`, peer: "CUB", ...times, target: members[0].target };
  }
}

export async function* againstCub(cases: readonly Case[]): AsyncGenerator<Row | string> {
  const gpus = (await listDevices()).filter((status) => status.available && status.gpu);
  if (!gpus.some(({ name }) => name === "cuda") || !hasNvcc()) {
    yield "skipped: it needs the cuda device and nvcc";
    return;
  }
  const results = await runPeers([COPY, ...cases.flatMap(({ peers }) => peers)]);
  const copyRate = (8 * COPY_LENGTH) / results.get(COPY)!.ms;
  const onCuda = new Map<Case, Row>();

  const rowFor = async (device: Device, subject: Case): Promise<Row> => {
    const [fastest] = subject.peers.toSorted((a, b) => results.get(a)!.ms - results.get(b)!.ms);
    const oursMs = await measure(device, subject, results.get(fastest)!);
    const share = Math.round((100 * subject.bytes) / oursMs / copyRate);
    const rate = (lengthOf(subject) / oursMs / 1e6).toPrecision(3);
    const row = {
      name: `${subject.name} on ${device.name}`,
      oursMs,
      note: `${rate} G/s, ${share}% of a copy's bandwidth`,
    };
    if (device.name !== "cuda") {
      const target = PORTABLE_TARGETS[device.name];
      return { ...row, peer: "cuda", peerMs: onCuda.get(subject)!.oursMs, target };
    }
    const target = subject.group === undefined ? subject.target : undefined;
    const peer = `CUB ${fastest.split(":")[0]}`;
    onCuda.set(subject, { ...row, peer, peerMs: results.get(fastest)!.ms, target });
    return onCuda.get(subject)!;
  };

  yield `a copy moves ${Math.round(copyRate / 1e6)} GB/s`;
  yield* onDevices(
    ({ gpu }) => gpu,
    async function* (device) {
      const isCuda = device.name === "cuda";
      for (const subject of cases) {
        if (!isCuda && (lengthOf(subject) < PORTABLE_LENGTH || !onCuda.has(subject))) continue;
        yield await rowFor(device, subject).catch((error: HeddleError) => {
          if (error.code !== "limit") process.exitCode = 1;
          return `${subject.name} on ${device.name} did not run: ${error.message}`;
        });
      }
      if (isCuda) yield* groupRows(onCuda);
    },
  );
}
