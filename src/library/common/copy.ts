/** Copies the start of one buffer to another, for a length that the host may not know. */
import type { DeviceBuffer } from "../../devices/buffer.js";
import { kernel, read, readWrite } from "../../kernel/language/index.js";
import type { Call } from "./call.js";
import { type Extent, extentArgs, groupIndex, lengthOf } from "./extent.js";
import { cached } from "./kernel-cache.js";
import type { NumberType } from "./types.js";

const THREADS = 256;
const ELEMENTS_EACH = 4;

const copyKernel = /* @__PURE__ */ cached((variant: { type: NumberType; counted: boolean }) =>
  kernel(
    {
      name: "copy",
      workgroupSize: THREADS,
      args: { from: read(variant.type), to: readWrite(variant.type), ...extentArgs() },
      uses: { groupIndex, lengthOf, ELEMENTS_EACH, ...variant },
      unchecked: true,
    },
    (t, args, { groupIndex, lengthOf, ELEMENTS_EACH, type, counted }) => {
      const length = lengthOf(args, counted);
      const places = t.range(ELEMENTS_EACH).map((step) => {
        return (groupIndex() * ELEMENTS_EACH + step) * t.localCount + t.localIndex;
      });
      const values = places.map((at) => (at < length ? args.from[at]! : type()));
      for (const step of t.range(ELEMENTS_EACH)) {
        if (places[step]! < length) args.to[places[step]!] = values[step]!;
      }
    },
  ),
);

export function copyElements(
  call: Call,
  type: NumberType,
  buffers: { readonly from: DeviceBuffer; readonly to: DeviceBuffer },
  extent: Extent,
): Promise<void> {
  const built = copyKernel({ type, counted: extent.count !== undefined });
  const groups = Math.ceil(extent.capacity / (THREADS * ELEMENTS_EACH));
  return call.run(built, { ...buffers, ...extent }, groups);
}
