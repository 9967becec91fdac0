/** Atomics. One thread runs a whole workgroup, so those on its own memory are plain accesses. */
import { COMBINERS } from "../../ir/attributes.js";
import type { OpName } from "../../ir/ops/table.js";
import { intType, type ScalarType } from "../../ir/types.js";
import { divertedAddress, inRange, type Path } from "./addresses.js";
import { apply } from "./arithmetic.js";
import { access, branch, type Code, hasOp, op, set } from "./code.js";
import { bitcast } from "./conversions.js";
import { type Gang, isUniform, type Lanes, literal, scalar, scalarClass } from "./gang.js";
import { dump, loadName, storeName } from "./memory.js";
import { select } from "./primitives.js";
import { reduce, scan } from "./subgroup.js";

/** What the cell holds afterwards. `action` is the op's name without `atomic.`. */
function updated(gang: Gang, action: string, old: Lanes, [first, second]: readonly Lanes[]): Lanes {
  if (action === "store" || action === "exchange") return first!;
  if (action !== "compareExchange") return apply(gang, action as OpName, old, first!);
  return select(gang, apply(gang, "eq", old, first!), second!, old);
}

type Access = (
  gang: Gang,
  action: string,
  type: ScalarType,
  offset: number,
  operands: Lanes[],
) => Lanes | undefined;

const plain: Access = (gang, action, type, offset, [address, ...operands]) => {
  const old = gang.scalar(type, access(loadName(type), offset, address!.parts));
  if (action !== "load") {
    const next = updated(gang, action, old, operands);
    gang.emit(access(storeName(type), offset, address!.parts, next.parts));
  }
  return old;
};

const shared: Access = (gang, action, type, offset, [address, ...operands]) => {
  const word = intType(type.bits, false);
  const held = scalarClass(word);
  const atomically = (name: string, args: readonly Lanes[]): Code => {
    const words = args.map((arg) => bitcast(gang, arg, word).parts);
    return access(`${held}.atomic.${name}`, offset, address!.parts, words);
  };
  if (action === "store") {
    gang.emit(atomically(action, operands));
    return undefined;
  }
  if (hasOp(`${held}.atomic.${action}`) && !(type.family === "float" && action === "add")) {
    return bitcast(gang, gang.scalar(word, atomically(action, operands)), type);
  }
  const seen = gang.keep(held, atomically("load", []));
  const old = bitcast(gang, scalar(word, seen), type);
  gang.block((done) => {
    gang.loop((retry) => {
      const expected = gang.scalar(word, seen);
      const wanted = bitcast(gang, updated(gang, action, old, operands), word);
      gang.emit(branch(done, op(`${held}.eq`, wanted.parts, seen)));
      gang.emit(set(seen, atomically("compareExchange", [expected, wanted])));
      gang.emit(branch(retry, op(`${held}.ne`, seen, expected.parts)));
    });
  });
  return old;
};

/** `used` says whether anything reads the result. */
export function atomic(
  gang: Gang,
  name: OpName,
  path: Path,
  type: ScalarType,
  operands: Lanes[],
  used: boolean,
): Lanes | undefined {
  const action = name.slice("atomic.".length);
  const valid = inRange(gang, path);
  const [address, offset] = divertedAddress(gang, path, valid, dump(gang));
  const perform = (lanes: Lanes[]): Lanes | undefined => {
    return (path.space === "workgroup" ? plain : shared)(gang, action, type, offset, lanes);
  };
  const combine = action === "sub" ? "add" : COMBINERS.find((combiner) => combiner === action);
  let old: Lanes | undefined;
  if (isUniform(address) && action === "load") old = perform([address]);
  else if (isUniform(address) && combine && type.family === "int" && gang.width > 1) {
    // The lanes take their turns with nobody in between, so the cell need change only once.
    old = perform([address, reduce(gang, combine, operands[0]!)]);
    if (used) old = updated(gang, action, old!, [scan(gang, combine, operands[0]!, true)]);
  } else old = gang.eachLane([address, ...operands], used ? type : undefined, perform);
  return used ? select(gang, valid, old!, literal(type, 0)) : undefined;
}
