/** A probe for one launch that stops at accesses out of bounds, races and divergent barriers. */
import { type Allocation, allocationOf } from "../../src/devices/sim/memory.js";
import type { Emitter } from "../../src/devices/sim/program.js";
import { cellsOf } from "../../src/devices/sim/rows.js";
import { pointerRows } from "../../src/devices/sim/steps/pointers.js";
import type { Subgroup } from "../../src/devices/sim/subgroup.js";
import { ordersMemory } from "../../src/ir/attributes.js";
import type { Instruction, Module, Value } from "../../src/ir/module.js";
import { walkModule } from "../../src/ir/rewrite.js";
import {
  extent,
  type IndexedType,
  isFloat,
  type PointerType,
  partCount,
  partOffset,
  partType,
  type ScalarType,
  type Type,
} from "../../src/ir/types.js";
import { Hazard } from "./hazards.js";
import { type Accessor, ByteHistory } from "./races.js";

type Probe = (instruction: Instruction, emitter: Emitter) => void;

const SHARED_SPACES = ["storage", "workgroup"] as const;
const COMMUTING = /^atomic\.(add|sub|min|max|and|or|xor)$/;

/** One invocation's access at `at`. It gives false for a race. */
type Visit = (by: Accessor, memory: Allocation, at: number, word: Word) => boolean;
type Word = (row: number) => number;

export class MemoryWatch {
  /** For each buffer, the floats that were stored last, by offset. */
  readonly floats = new Map<ArrayBufferLike, Map<number, ScalarType>>();
  private readonly histories = new Map<ArrayBufferLike, ByteHistory[]>();
  private readonly used = new Set<Value>();
  private readonly phases = { storage: [] as number[], workgroup: [] as number[] };
  private readonly fenced = { storage: new Set<Subgroup>(), workgroup: new Set<Subgroup>() };
  private readonly barriers = new Map<Subgroup, Instruction[]>();
  private workgroupId: unknown;
  private workgroup = 0;

  constructor(module: Module) {
    walkModule(module, ({ args }) => {
      for (const arg of args) this.used.add(arg);
    });
  }

  readonly probe: Probe = (instruction, emitter) => {
    const { op, attributes } = instruction;
    if (op === "load" || op === "store" || op.startsWith("atomic.")) {
      this.watchAccess(instruction, emitter);
    } else if (op === "barrier" || op === "fence") {
      emitter.emit((subgroup): void => {
        this.enter(subgroup);
        for (const space of SHARED_SPACES) {
          if (ordersMemory(attributes.memory, space)) this.fenced[space].add(subgroup);
        }
        if (op === "barrier" && attributes.execution !== "subgroup") {
          this.passBarrier(instruction, subgroup);
        }
      });
    }
  };

  /** Call it when a workgroup has ended. */
  checkBarriers(): void {
    const [first = [], ...others] = this.barriers.values();
    for (const passed of others) {
      const same = passed.length === first.length && passed.every((b, at) => b === first[at]);
      if (!same) throw new Hazard("divergent barrier", first[0] ?? passed[0]);
    }
  }

  private enter({ workgroup }: Subgroup): void {
    if (workgroup.id === this.workgroupId) return;
    this.checkBarriers();
    this.workgroupId = workgroup.id;
    this.workgroup++;
    for (const subgroup of workgroup.subgroups) this.barriers.set(subgroup, []);
    for (const { bytes } of workgroup.ownMemory) this.histories.delete(bytes.buffer);
  }

  private passBarrier(barrier: Instruction, subgroup: Subgroup): void {
    if (subgroup.count < subgroup.laneCount) throw new Hazard("divergent barrier", barrier);
    this.barriers.get(subgroup)!.push(barrier);
    for (const space of SHARED_SPACES) {
      const phases = this.phases[space];
      if (this.fenced[space].delete(subgroup)) phases[subgroup.id] = (phases[subgroup.id] ?? 0) + 1;
    }
  }

  private watchAccess(instruction: Instruction, emitter: Emitter): void {
    const pointer = instruction.args[0]!;
    const { space, pointee } = pointer.type as PointerType;
    const [tag, offset] = pointerRows(pointer, emitter);
    const phases = space === "storage" || space === "workgroup" ? this.phases[space] : undefined;
    const visit = phases && this.visitor(instruction, pointee, emitter);
    const kind = instruction.op.startsWith("atomic.") ? "order-dependent atomics" : "race";
    emitter.emit((subgroup): void => {
      const { words, lanes, count, firstInvocation } = subgroup;
      this.enter(subgroup);
      for (const lane of lanes.subarray(0, count)) {
        const memory = allocationOf(subgroup.workgroup.memory, words[tag + lane]!);
        const at = words[offset + lane]!;
        if (at < 0 || at + extent(pointee) > memory.size) {
          throw new Hazard("access out of bounds", instruction);
        }
        if (!visit) continue;
        const phase = phases[subgroup.id] ?? 0;
        const by = { workgroup: this.workgroup, invocation: firstInvocation + lane, phase };
        if (!visit(by, memory, at, (row) => words[row + lane]!)) {
          throw new Hazard(kind, instruction);
        }
      }
    });
  }

  private visitor(instruction: Instruction, type: Type, emitter: Emitter): Visit {
    const { op, args } = instruction;
    const bytes = cellsOf(type).flatMap(({ offset, size }, cell) => {
      return Array.from({ length: size }, (_, byte) => ({ offset: offset + byte, cell, byte }));
    });
    if (op === "load" || op === "atomic.load") {
      return (by, memory, at) => {
        return bytes.every(({ offset }) => {
          return this.history(memory, at + offset).read(by, memory.bytes[at + offset]!);
        });
      };
    }
    const rows = emitter.rowsOf(args[1]!);
    const stores = op === "store" || op === "atomic.store";
    const commutes = COMMUTING.test(op) && !isFloat(type) && !this.used.has(instruction.result);
    return (by, memory, at, word) => {
      this.noteFloats(memory, at, type);
      const update = commutes ? `${op} ${type.id}` : `${by.workgroup} ${by.invocation}`;
      return bytes.every(({ offset, cell, byte }) => {
        const value = stores ? (word(rows[cell]!) >>> (byte * 8)) & 0xff : update;
        return this.history(memory, at + offset).write(by, value);
      });
    };
  }

  private history({ bytes }: Allocation, at: number): ByteHistory {
    if (!this.histories.has(bytes.buffer)) this.histories.set(bytes.buffer, []);
    const histories = this.histories.get(bytes.buffer)!;
    histories[at] ??= new ByteHistory(bytes[at]!);
    return histories[at];
  }

  private noteFloats(memory: Allocation, at: number, type: Type): void {
    for (let part = 0; part < partCount(type); part++) {
      this.noteFloats(memory, at + partOffset(type as IndexedType, part), partType(type, part));
    }
    if (type.kind !== "scalar") return;
    const { buffer } = memory.bytes;
    if (!this.floats.has(buffer)) this.floats.set(buffer, new Map());
    if (type.family === "float") this.floats.get(buffer)!.set(at, type);
    else this.floats.get(buffer)!.delete(at);
  }
}
