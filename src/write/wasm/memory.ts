/**
 * Loads and stores. Where the lanes' addresses differ by constants, one check of the range leads to
 * whole vectors. Otherwise lanes go one by one, and those that must not touch their address read
 * zeros or write to a dump instead.
 */
import {
  bool,
  f16,
  f32,
  isAggregate,
  laneCount,
  laneType,
  partCount,
  partOffset,
  partType,
  type ScalarType,
  type Type,
  u16,
  u32,
} from "../../ir/types.js";
import {
  addressOf,
  advance,
  both,
  divertedAddress,
  inRange,
  laneDistances,
  type Path,
  rangeFailures,
  toOwnCopy,
} from "./addresses.js";
import { bitcast, convert, select } from "./arithmetic.js";
import { access, branch, type Code, int, op, type Register, range, set, shuffle } from "./code.js";
import {
  type Gang,
  isUniform,
  type Lanes,
  lanesPerVector,
  laneZero,
  literal,
  scalar,
  scalarClass,
  ZERO_VECTOR,
} from "./gang.js";
import { isPacked, leafRange } from "./leaves.js";

/** Where the lanes of one access are. */
interface Places {
  readonly of: (lane: number) => [address: Code, offset: number];
  readonly distances?: readonly number[];
}

/** A scalar or vector as it lies in memory. */
interface Unit {
  readonly type: ScalarType;
  readonly components: number;
  readonly stride: number;
}

function storedAs(type: ScalarType): ScalarType {
  if (type === bool) return u32;
  return type === f16 ? u16 : type;
}

function recast(gang: Gang, value: Lanes, type: ScalarType): Lanes {
  return (type === bool || value.type === bool ? convert : bitcast)(gang, value, type);
}

function unitOf(type: Type, { scale }: Path): Unit {
  const lane = laneType(type);
  return { type: storedAs(lane), components: laneCount(type), stride: lane.size * scale };
}

export function loadName(type: ScalarType): string {
  if (type.bits >= 32) return `${scalarClass(type)}.load`;
  return `i32.load${type.bits}_${type.signed ? "s" : "u"}`;
}

export function storeName(type: ScalarType): string {
  return type.bits >= 32 ? `${scalarClass(type)}.store` : `i32.store${type.bits}`;
}

export function dump(gang: Gang): Lanes {
  return scalar(u32, gang.frame.address(gang.frame.dump));
}

function placesAt(gang: Gang, [address, offset]: [Lanes, number]): Places {
  return { of: (lane: number): [Code, number] => [gang.lane(address, lane), offset] };
}

function placesFromLaneZero(gang: Gang, path: Path, distances: readonly number[]): Places {
  // The offset in an instruction cannot be negative.
  const least = Math.min(...distances);
  const lowest = gang.keep("i32", op("i32.add", addressOf(gang, path, laneZero).parts, int(least)));
  return {
    distances,
    of: (lane: number): [Code, number] => [lowest, path.offset + distances[lane]! - least],
  };
}

/** Whether `count` lanes from `first` on lie `step` bytes apart. */
function spaced({ distances }: Places, first: number, count: number, step: number): boolean {
  return range(count).every(
    (at) => distances && distances[first + at] === distances[first]! + at * step,
  );
}

/** Four vectors of four words are read and written lane by lane, and transposed. */
function transposes({ type, components, stride }: Unit): boolean {
  return components === 4 && type.size === 4 && stride === 4;
}

function transpose(gang: Gang, [a, b, c, d]: readonly Code[]): Code[] {
  const interleave = (x: Code, y: Code, from: number): Code => {
    return gang.keep("v128", shuffle(x, y, [from, from + 4, from + 1, from + 5]));
  };
  return [0, 2].flatMap((from) => {
    const [low, high] = [interleave(a!, b!, from), interleave(c!, d!, from)];
    return [shuffle(low, high, [0, 1, 4, 5]), shuffle(low, high, [2, 3, 6, 7])];
  });
}

function readVector(type: ScalarType, places: Places, first: number, extra: number): Code {
  const count = lanesPerVector(type);
  const sign = type.signed ? "s" : "u";
  const read = (name: string, lane: number, ...into: Code[]): Code => {
    const [address, offset] = places.of(first + lane);
    return access(name, offset + extra, address, into);
  };
  if (spaced(places, first, count, type.size)) {
    if (type.bits >= 32) return read("v128.load", 0);
    if (type.bits === 16) return read(`v128.load16x4_${sign}`, 0);
    return op(
      `i32x4.extend_low_${sign}`,
      op(`i16x8.extend_low_${sign}`, read("v128.load32_zero", 0)),
    );
  }
  if (type.bits < 32) {
    // Each goes to the bottom of its word, or if it has a sign to extend, to the top.
    const perWord = 4 / type.size;
    const placed = range(count).reduce((vector: Code, lane) => {
      const position = lane * perWord + (type.signed ? perWord - 1 : 0);
      return [read(`v128.load${type.bits}_lane`, lane, vector), position];
    }, ZERO_VECTOR);
    return type.signed ? op("i32x4.shr_s", placed, int(32 - type.bits)) : placed;
  }
  if (spaced(places, first, count, 0)) return read(`v128.load${type.bits}_splat`, 0);
  let vector = read(`v128.load${type.bits}_zero`, 0);
  for (let lane = 1; lane < count; lane++) {
    vector = [read(`v128.load${type.bits}_lane`, lane, vector), lane];
  }
  return vector;
}

function readLanes(gang: Gang, unit: Unit, places: Places): Lanes[] {
  const { type, components, stride } = unit;
  if (transposes(unit)) {
    const quads = range(gang.width / 4).map((quad) => {
      const rows = range(4).map((lane) => places.of(quad * 4 + lane));
      return transpose(
        gang,
        rows.map(([address, offset]) => gang.keep("v128", access("v128.load", offset, address))),
      );
    });
    return range(4).map((component) => gang.vector(type, (quad) => quads[quad]![component]!));
  }
  return range(components).map((component) => {
    return gang.vector(type, (at) =>
      readVector(type, places, at * lanesPerVector(type), component * stride),
    );
  });
}

function writeLanes(gang: Gang, unit: Unit, places: Places, values: readonly Lanes[]): void {
  const { type, stride } = unit;
  const vectors = values.map((value) => gang.vectors(value));
  const write = (name: string, lane: number, extra: number, value: Code): Code => {
    const [address, offset] = places.of(lane);
    return access(name, offset + extra, address, value);
  };
  const count = lanesPerVector(type);
  for (const at of range(gang.width / count)) {
    const first = at * count;
    const parts = vectors.map((all) => all[at]!);
    if (transposes(unit)) {
      gang.emit(
        transpose(gang, parts).map((row, lane) => write("v128.store", first + lane, 0, row)),
      );
      continue;
    }
    for (const [component, part] of parts.entries()) {
      const extra = component * stride;
      if (type.bits >= 32 && spaced(places, first, count, type.size)) {
        gang.emit(write("v128.store", first, extra, part));
        continue;
      }
      for (const lane of range(count)) {
        const position = lane * Math.max(1, 4 / type.size);
        gang.emit(write(`v128.store${type.bits}_lane`, first + lane, extra, part), position);
      }
    }
  }
}

/** Writes `fast`, and `slow` for when one of `failures` holds. */
function guarded(gang: Gang, failures: readonly Code[], fast: () => void, slow: () => void): void {
  if (failures.length === 0) {
    fast();
    return;
  }
  gang.block((done) => {
    gang.block((failed) => {
      gang.emit(failures.map((failure) => branch(failed, failure)));
      fast();
      gang.emit(branch(done));
    });
    slow();
  });
}

function isSamePlace({ base, steps }: Path): boolean {
  return isUniform(base) && steps.every(({ index }) => isUniform(index));
}

function loadOnce(gang: Gang, path: Path, type: Type): Lanes[] {
  const { type: lane, components, stride } = unitOf(type, path);
  const [{ parts }, offset] = divertedAddress(gang, path, inRange(gang, path), literal(u32, 0));
  if (isPacked(type, gang.width)) {
    return [gang.vector(lane, () => access("v128.load", offset, parts))];
  }
  return range(components).map((component): Lanes => {
    const at = offset + component * stride;
    if (lane !== f32) return gang.scalar(lane, access(loadName(lane), at, parts));
    // Loading into every lane costs no more, and lane 0 is the scalar for free.
    const splat = gang.keep("v128", access("v128.load32_splat", at, parts));
    return { ...scalar(f32, [op("f32x4.extract_lane", splat), 0]), splat };
  });
}

function loadUnit(gang: Gang, path: Path, type: Type): Lanes[] {
  if (isSamePlace(path)) return loadOnce(gang, path, type);
  const unit = unitOf(type, path);
  const gather = (): Lanes[] => {
    return readLanes(
      gang,
      unit,
      placesAt(gang, divertedAddress(gang, path, inRange(gang, path), literal(u32, 0))),
    );
  };
  const distances = laneDistances(path, gang.width);
  if (!distances) return gather();
  let loaded: Lanes[] = [];
  const fast = (): void => {
    loaded = readLanes(gang, unit, placesFromLaneZero(gang, path, distances));
  };
  guarded(gang, rangeFailures(path), fast, () => {
    const registers = loaded.flatMap(({ parts }) => parts as Register[]);
    const gathered = gather().flatMap(({ parts }) => parts);
    gang.emit(registers.map((register, at) => set(register, gathered[at]!)));
  });
  return loaded;
}

export function load(gang: Gang, path: Path, type: Type): Lanes[] {
  if (isAggregate(type)) {
    return range(partCount(type)).flatMap((at) =>
      load(gang, advance(path, partOffset(type, at)), partType(type, at)),
    );
  }
  const lane = laneType(type);
  return loadUnit(gang, toOwnCopy(path, lane.size), type).map((leaf) => recast(gang, leaf, lane));
}

function storeOnce(gang: Gang, path: Path, type: Type, values: readonly Lanes[]): void {
  const { type: lane, stride } = unitOf(type, path);
  const name = isPacked(type, gang.width) ? "v128.store" : storeName(lane);
  gang.block((lost) => {
    gang.emit(rangeFailures(path).map((failure) => branch(lost, failure)));
    const { parts } = addressOf(gang, path);
    gang.emit(
      values.map((value, at) => access(name, path.offset + at * stride, parts, value.parts)),
    );
  });
}

function storeUnit(gang: Gang, path: Path, type: Type, values: readonly Lanes[]): void {
  if (gang.width === 1 || (isSamePlace(path) && values.every(isUniform))) {
    storeOnce(gang, path, type, values);
    return;
  }
  const unit = unitOf(type, path);
  const scatter = (): void => {
    const valid = both(gang, gang.active, inRange(gang, path));
    writeLanes(gang, unit, placesAt(gang, divertedAddress(gang, path, valid, dump(gang))), values);
  };
  const distances = laneDistances(path, gang.width);
  if (!distances) {
    scatter();
    return;
  }
  // No other thread sees this memory, so inactive lanes may write back what they find.
  const blends = !gang.full && path.space !== "storage" && new Set(distances).size === gang.width;
  const partial = gang.full || blends ? [] : [op("i64.ne", gang.mask, gang.allLanes)];
  const fast = (): void => {
    const places = placesFromLaneZero(gang, path, distances);
    const whole = (): void => writeLanes(gang, unit, places, values);
    guarded(gang, blends ? [op("i64.ne", gang.mask, gang.allLanes)] : [], whole, () => {
      const active = gang.asVector(gang.active);
      const merged = readLanes(gang, unit, places).map((old, at) =>
        select(gang, active, values[at]!, old),
      );
      writeLanes(gang, unit, places, merged);
    });
  };
  guarded(gang, [...partial, ...rangeFailures(path)], fast, scatter);
}

export function store(gang: Gang, path: Path, type: Type, leaves: readonly Lanes[]): void {
  if (isAggregate(type)) {
    for (const at of range(partCount(type))) {
      const [start, count] = leafRange(type, at, gang.width);
      store(
        gang,
        advance(path, partOffset(type, at)),
        partType(type, at),
        leaves.slice(start, start + count),
      );
    }
    return;
  }
  const lane = laneType(type);
  storeUnit(
    gang,
    toOwnCopy(path, lane.size),
    type,
    leaves.map((leaf) => recast(gang, leaf, storedAs(lane))),
  );
}
