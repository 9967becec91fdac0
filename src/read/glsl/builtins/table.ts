import { DOT_PRODUCTS } from "./dot-products.js";
import { INTEGER } from "./integer.js";
import { MATH } from "./math.js";
import type { BuiltIn } from "./signature.js";
import { SUBGROUP } from "./subgroup.js";
import { SYNCHRONIZATION } from "./synchronization.js";

const ENTRIES = Object.entries({
  ...MATH,
  ...INTEGER,
  ...DOT_PRODUCTS,
  ...SYNCHRONIZATION,
  ...SUBGROUP,
});

export const BUILT_INS: ReadonlyMap<string, readonly BuiltIn[]> = new Map(
  ENTRIES.map(([name, rows]) => [name, [rows].flat()]),
);
