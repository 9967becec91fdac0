/** Random programs, against a model that keeps every access and what each invocation knows of them. */
import { expect, it } from "vitest";
import { check, kernel, readWrite, u32 } from "../../src/index.js";
import { isLong, seedRange } from "../support/needs.js";
import { Random } from "../support/random/source.js";

const [GROUPS, SIZE, LANES] = [3, 8, 4];
const SPACES = ["workgroup", "storage"];
const EVERYONE = Array.from({ length: GROUPS * SIZE }, (_, id) => id);
const groupOf = (id) => Math.floor(id / SIZE);

/** A statement has its text, and what it does to the model in one workgroup. */
class Program {
  readonly lines: string[] = [];
  readonly races = new Set<string>();
  private readonly effects: ((group: number) => void)[] = [];
  private readonly accesses = [];
  private readonly known = EVERYONE.map(() => ({ workgroup: new Set(), storage: new Set() }));
  private flags = 0;

  constructor(private readonly random: Random) {
    const kinds = ["access", "access", "access", "barrier", "subgroupBarrier", "signal"];
    for (let left = 3 + random.below(8); left > 0; left--) this[random.pick(kinds)]();
    for (let group = 0; group < GROUPS; group++) for (const effect of this.effects) effect(group);
  }

  private add(who: number[], text: string, effect: (ids: number[], line: number) => void) {
    const mask = who.reduce((bits, id) => bits | (1 << id), 0);
    const line = this.lines.push(
      who === EVERYONE ? text : `if ((bit & ${mask}) !== 0) { ${text} }`,
    );
    this.effects.push((group) =>
      effect(
        who.filter((id) => groupOf(id) === group),
        line,
      ),
    );
  }

  /** The same few invocations act again and again, or order among them would rarely matter. */
  private someone(): number {
    return this.random.pick([0, 1, 2, 5, 8, 9, 13, 16]);
  }

  access() {
    const { random } = this;
    const space = random.pick(SPACES);
    const kind = random.pick(["read", "read", "read", "write", "write", "atomic"]);
    const size = kind === "atomic" ? 4 : random.pick([1, 2, 4, 4]);
    const index = random.below(4 / size);
    const cell = `t.view(${space}, t.u${size * 8})[${index}]`;
    const value = `t.u${size * 8}(id + ${1 + this.lines.length * 24})`;
    const texts = {
      read: `${cell};`,
      write: `${cell} = ${value};`,
      atomic: `t.atomic.add(${space}, 0, 1);`,
    };
    const count = kind === "write" ? 1 : 1 + random.below(4);
    const who = [...new Set(Array.from({ length: count }, () => this.someone()))];
    this.add(who, texts[kind], (ids, line) => {
      for (const id of ids) this.record({ id, line, kind, space, start: index * size, size });
    });
  }

  private record(access) {
    const { id, line, kind, space, start, size } = access;
    for (const other of this.accesses) {
      if (other.space !== space || this.known[id][space].has(other)) continue;
      if (space === "workgroup" && groupOf(other.id) !== groupOf(id)) continue;
      const overlaps = other.start < start + size && start < other.start + other.size;
      if (overlaps && (kind === "write" || kind !== other.kind)) {
        this.races.add(pairOf(line, other.line));
      }
    }
    this.accesses.push(access);
    this.known[id][space].add(access);
  }

  private share(from: number[], to: number[], memory: string) {
    for (const space of SPACES.filter((name) => memory === "all" || memory === name)) {
      const all = from.flatMap((id) => [...this.known[id][space]]);
      for (const id of to) for (const access of all) this.known[id][space].add(access);
    }
  }

  private memory(): string {
    return this.random.pick(["all", "all", "all", "none", ...SPACES]);
  }

  barrier() {
    const memory = this.memory();
    if (this.random.chance(0.6) || memory === "none") {
      this.add(EVERYONE, `t.barrier({ memory: "${memory}" });`, (ids) =>
        this.share(ids, ids, memory),
      );
      return;
    }
    const fencers = this.random.chance(0.5) ? EVERYONE : [this.someone(), this.someone()];
    this.add(fencers, `t.fence({ scope: "workgroup", memory: "${memory}" });`, () => {});
    this.add(EVERYONE, `t.barrier({ memory: "none" });`, (ids) => {
      this.share(
        ids.filter((id) => fencers.includes(id)),
        ids,
        memory,
      );
    });
  }

  subgroupBarrier() {
    const memory = this.memory();
    const who = this.random.chance(0.5) ? EVERYONE : EVERYONE.filter(() => this.random.chance(0.7));
    this.add(who, `t.subgroup.barrier({ memory: "${memory}" });`, (ids) => {
      for (const half of [0, 1]) {
        const lanes = ids.filter((id) => Math.floor((id % SIZE) / LANES) === half);
        this.share(lanes, lanes, memory);
      }
    });
  }

  /** One invocation sets a flag, and one in a later workgroup waits for it. */
  signal() {
    const { random } = this;
    const [sender, receiver] = [this.someone(), this.someone()].sort((a, b) => a - b);
    if (groupOf(sender) === groupOf(receiver)) return;
    const flag = this.flags++;
    const [scope, acquires] = [random.pick(["device", "device", "workgroup"]), random.chance(0.8)];
    let sent = [];
    const store = `t.atomic.store(flags, ${flag}, 1, { scope: "${scope}", order: "release" });`;
    this.add([sender], store, (ids) => {
      if (ids.length > 0 && scope === "device") sent = [...this.known[sender].storage];
    });
    const order = acquires ? "acquire" : "relaxed";
    const wait = `while (t.atomic.load(flags, ${flag}, { order: "${order}" }) === 0);`;
    this.add([receiver], wait, (ids) => {
      for (const access of ids.length > 0 && acquires ? sent : []) {
        this.known[receiver].storage.add(access);
      }
    });
  }
}

function pairOf(line: number, other: number): string {
  return `${Math.min(line, other)} ${Math.max(line, other)}`;
}

const PROLOGUE = `(t, { storage, flags }) => { const id = t.globalId.x, bit = t.u32(1) << id,
  workgroup = t.workgroupArray(t.u32, 1, { zeroed: true });`;

it("finds a race in just the programs that have one, and names only pairs that do race", async () => {
  const args = { storage: readWrite(u32, { coherent: true }), flags: readWrite(u32) };
  const counts = { racy: 0, sound: 0 };
  const [first, end] = seedRange(isLong ? 20_000 : 300);
  for (let seed = first; seed < end; seed++) {
    const { lines, races } = new Program(new Random(seed));
    const text = [PROLOGUE, ...lines, "}"].join("\n");
    const { findings } = await check(
      kernel({ workgroupSize: SIZE, subgroupSize: LANES, args }, text),
      { storage: new Uint32Array(1), flags: new Uint32Array(16) },
      { groups: GROUPS, stepLimit: 5000 },
    );
    const found = findings
      .filter(({ kind, variable }) => kind === "race" && variable !== "flags")
      .map(({ line, other }) => pairOf(line - 2, other.line - 2));
    const context = `seed ${seed}:\n${text}`;
    expect(
      found.filter((pair) => !races.has(pair)),
      context,
    ).toEqual([]);
    expect(found.length > 0, context).toBe(races.size > 0);
    counts[races.size > 0 ? "racy" : "sound"]++;
  }
  expect(Math.min(counts.racy, counts.sound)).toBeGreaterThan(75);
});
