/** Matches the values that a caller gives for specialisation constants to those a source declares. */
import { type ScalarConstant, scalarConstant } from "../../ir/constants.js";
import { HeddleError } from "../../ir/error.js";
import { maxOf, minOf, type Scalar } from "../../ir/scalar.js";
import type { ScalarType } from "../../ir/types.js";

type SpecValue = number | bigint | boolean | string;

/** By id or by name. */
export type SpecValues = Readonly<Record<string, SpecValue>>;

/** Several may share an id, and then one given value sets them all. */
export interface SpecDeclaration {
  readonly specId: number;
  /** May be empty. */
  readonly name: string;
  readonly default: ScalarConstant;
}

const INTEGER = /^([-+]?)(0x[\da-f]+|\d+)$/i;
const DECIMAL = /^[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?$/i;
const WORDS: ReadonlyMap<string, number | boolean> = new Map<string, number | boolean>([
  ["true", true],
  ["false", false],
  ["nan", Number.NaN],
  ["inf", Number.POSITIVE_INFINITY],
  ["infinity", Number.POSITIVE_INFINITY],
  ["-inf", Number.NEGATIVE_INFINITY],
  ["-infinity", Number.NEGATIVE_INFINITY],
  ["-0", -0],
]);
const MAX_LISTED = 32;

/** The value of each declaration: what the caller gave, or else its default. */
export function resolveSpecValues(
  declared: readonly SpecDeclaration[],
  given: SpecValues = {},
): ScalarConstant[] {
  const keysById = new Map<number, string>();
  for (const key of Object.keys(given)) {
    const specId = idOf(key, declared);
    const earlier = keysById.get(specId);
    if (earlier !== undefined) {
      throw new HeddleError("argument", `"${earlier}" and "${key}" are the same spec constant`);
    }
    keysById.set(specId, key);
  }
  return declared.map((declaration) => {
    return specValue(declaration, given, keysById.get(declaration.specId), declared);
  });
}

/** The value of one declaration: what `given` has under `key`, or with no key its default. */
export function specValue(
  declaration: SpecDeclaration,
  given: SpecValues,
  key: string | undefined,
  declared: readonly SpecDeclaration[] = [declaration],
): ScalarConstant {
  if (key === undefined) return declaration.default;
  const { type } = declaration.default;
  const value = fitted(given[key], type);
  if (value !== undefined) return scalarConstant(type, value);
  const reason = `spec constant "${key}" takes ${describeValues(type)}, not ${String(given[key])}`;
  throw new HeddleError("argument", reason, { hint: listing(declared) });
}

function idOf(key: string, declared: readonly SpecDeclaration[]): number {
  const isId = /^\d+$/.test(key);
  const matches = declared.filter(({ specId, name }) => {
    return isId ? specId === Number(key) : name !== "" && name === key;
  });
  const ids = [...new Set(matches.map(({ specId }) => specId))];
  if (ids.length === 1) return ids[0]!;
  const reason =
    ids.length === 0
      ? `there is no spec constant "${key}"`
      : `several spec constants are named "${key}": give an id`;
  throw new HeddleError("argument", reason, { hint: listing(declared) });
}

function listing(declared: readonly SpecDeclaration[]): string {
  if (declared.length === 0) return "this kernel has no spec constants";
  const entries = declared
    .toSorted((a, b) => a.specId - b.specId)
    .map(({ specId, name, default: { type } }) => {
      // WGSL's overrides may have no id yet.
      const keys = [...(specId < 0 ? [] : [specId]), ...(name === "" ? [] : [name])];
      return `${keys.join(" or ")} (${type.name})`;
    });
  const more = entries.length > MAX_LISTED ? ", ..." : "";
  return `the spec constants are ${entries.slice(0, MAX_LISTED).join(", ")}${more}`;
}

function describeValues(type: ScalarType): string {
  if (type.family === "bool") return "true or false";
  if (type.family === "float") return `a number that fits ${type.name}`;
  return `an integer from ${minOf(type)} to ${maxOf(type)}`;
}

function parse(text: string): SpecValue | undefined {
  const word = WORDS.get(text.toLowerCase());
  if (word !== undefined) return word;
  const [, sign, digits] = INTEGER.exec(text) ?? [];
  if (digits !== undefined) return sign === "-" ? -BigInt(digits) : BigInt(digits);
  return DECIMAL.test(text) && Number.isFinite(Number(text)) ? Number(text) : undefined;
}

function fitted(given: unknown, type: ScalarType): Scalar | undefined {
  const value = typeof given === "string" ? parse(given.trim()) : given;
  if (typeof value === "boolean") return type.family === "bool" ? Number(value) : undefined;
  if (typeof value !== "number" && typeof value !== "bigint") return undefined;
  if (type.family === "float") {
    const finite = typeof value === "bigint" || Number.isFinite(value);
    return finite && !Number.isFinite(scalarConstant(type, value).value) ? undefined : value;
  }
  if (typeof value === "number" && !Number.isSafeInteger(value)) return undefined;
  return value >= minOf(type) && value <= maxOf(type) ? value : undefined;
}
