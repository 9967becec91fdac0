/** Finds accesses to shared memory whose outcome depends on their order. */

export interface Accessor {
  readonly workgroup: number;
  readonly invocation: number;
  /** How many of the barriers that it has passed order this memory. */
  readonly phase: number;
}

/** A byte, or the name of an update that commutes with its own kind. */
type Content = number | string;

/**
 * Answers whether somebody else had some other value. One party and one value rule out at most
 * four of the entries, as each appears at most twice, so five stand in for any number.
 */
class Witnesses {
  private readonly entries: { who: number; value: Content }[] = [];

  add(who: number, value: Content): void {
    if (this.entries.length === 5) return;
    const own = this.entries.filter((entry) => entry.who === who);
    const alike = this.entries.filter((entry) => entry.value === value);
    if (own.length === 2 || alike.length === 2 || own[0]?.value === value) return;
    this.entries.push({ who, value });
  }

  contradict(who: number, value: Content): boolean {
    return this.entries.some((entry) => entry.who !== who && entry.value !== value);
  }
}

class Accesses {
  readonly byWorkgroup = new Witnesses();
  /** Since the last barrier. */
  byInvocation = new Witnesses();

  add({ workgroup, invocation }: Accessor, value: Content): void {
    this.byWorkgroup.add(workgroup, value);
    this.byInvocation.add(invocation, value);
  }

  contradict({ workgroup, invocation }: Accessor, value: Content): boolean {
    return (
      this.byWorkgroup.contradict(workgroup, value) ||
      this.byInvocation.contradict(invocation, value)
    );
  }
}

/**
 * The history of one byte, told a workgroup at a time. Unordered accesses are harmless if they
 * agree on its value, as when every invocation sets one flag. Only workgroup barriers order
 * accesses here, so a kernel that relies on subgroup barriers or acquiring atomics counts as racing.
 */
export class ByteHistory {
  private readonly reads = new Accesses();
  private readonly writes = new Accesses();
  private workgroup = -1;
  private phase = 0;
  /** What the workgroup is sure to see from before the last barrier. */
  private settled: Content;
  private latest: Content;
  private readonly ownWrites = new Map<number, Content>();

  constructor(private readonly initial: number) {
    this.settled = initial;
    this.latest = initial;
  }

  /** Each method says whether the access is free of races so far. */
  read(by: Accessor, byte: number): boolean {
    this.advance(by);
    const assured = this.ownWrites.get(by.invocation) ?? this.settled;
    this.reads.add(by, byte);
    return (typeof assured === "string" || assured === byte) && !this.writes.contradict(by, byte);
  }

  write(by: Accessor, value: Content): boolean {
    this.advance(by);
    this.writes.add(by, value);
    this.ownWrites.set(by.invocation, value);
    this.latest = value;
    return !this.writes.contradict(by, value) && !this.reads.contradict(by, value);
  }

  private advance({ workgroup, phase }: Accessor): void {
    if (workgroup === this.workgroup && phase <= this.phase) return;
    if (workgroup !== this.workgroup) this.latest = this.initial;
    this.workgroup = workgroup;
    this.phase = phase;
    this.settled = this.latest;
    this.ownWrites.clear();
    this.reads.byInvocation = new Witnesses();
    this.writes.byInvocation = new Witnesses();
  }
}
