/** Works out every id within a workgroup from `localIndex`. Subgroups are runs of that index. */
import type { Builder } from "../../ir/builder.js";
import { invocationCount, type Module, type Value } from "../../ir/module.js";
import { INLINED } from "../../ir/properties.js";
import { rewrite } from "../../ir/rewrite.js";
import { u32 } from "../../ir/types.js";
import type { Pass } from "../pass.js";

export function idsFromLocalIndex(subgroupSize: number): Pass {
  return {
    name: "ids-from-local-index",
    requires: [INLINED],
    run(module: Module): void {
      const size = module.workgroupSize;
      const invocations = invocationCount(module);
      /** The index, counted in runs of `unit`, modulo `count`. */
      const digit = (b: Builder, unit: number, count: number): Value => {
        if (count === 1 || unit >= invocations) return b.constant(u32, 0);
        const index = b.op("localIndex", []);
        const runs = unit === 1 ? index : b.div(index, unit);
        return unit * count >= invocations ? runs : b.binary("rem", runs, count);
      };
      const local = (b: Builder, axis: number): Value => {
        return digit(b, [1, size[0], size[0] * size[1]][axis]!, size[axis]!);
      };
      rewrite(module.entry.region, ({ op, result }, b) => {
        switch (op) {
          case "localIndex":
            return invocations === 1 ? b.constant(u32, 0) : undefined;
          case "localId":
            return b.generate(result.type, (axis) => local(b, axis));
          case "globalId":
            return b.generate(result.type, (axis) => {
              return b.add(
                b.mul(b.extract(b.op("groupId", []), axis), size[axis]!),
                local(b, axis),
              );
            });
          case "laneId":
            return digit(b, 1, subgroupSize);
          case "subgroupId":
            return digit(b, subgroupSize, invocations);
          case "subgroupSize":
            return b.constant(u32, subgroupSize);
          case "subgroupCount":
            return b.constant(u32, Math.ceil(invocations / subgroupSize));
          default:
            return undefined;
        }
      });
    },
  };
}
