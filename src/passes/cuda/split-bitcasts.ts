/** Casts vectors lane by lane where the lanes line up, for targets whose vectors are only structs. */
import type { Module, Value } from "../../ir/module.js";
import { rewriteModule } from "../../ir/rewrite.js";
import { laneCount } from "../../ir/types.js";
import type { Pass } from "../pass.js";

export const splitBitcasts: Pass = {
  name: "split-bitcasts",
  run(module: Module): void {
    rewriteModule(module, ({ op, args, results }, b) => {
      if (op !== "bitcast") return undefined;
      const [[vector], { type }] = [args as [Value], results[0]!];
      if (type.kind !== "vector" || type.length !== laneCount(vector.type)) return undefined;
      return b.generate(type, (lane) => b.bitcast(b.extract(vector, lane), type.element));
    });
  },
};
