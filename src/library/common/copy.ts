/** Copies the start of one buffer to another, for a length that the host may not know. */

import type { DeviceBuffer } from "../../devices/buffer.js";
import { kernel, read, readWrite } from "../../kernel/language/index.js";
import type { Call } from "./call.js";
import { type Extent, extentArgs, groupIndex, lengthOf } from "./extent.js";
import { cached } from "./kernel-cache.js";
import { wordTypeOf } from "./keys.js";
import { merged } from "./merged.js";
import { type ElementType, typeNamed } from "./types.js";

const THREADS = 128;
const ELEMENTS_EACH = 8;

const copyKernel = /* @__PURE__ */ cached((variant: { name: ElementType; counted: boolean }) => {
  const [type, word] = [typeNamed(variant.name), wordTypeOf(variant.name)];
  return kernel(
    {
      name: "copy",
      workgroupSize: THREADS,
      args: { from: read(type), to: readWrite(type), ...extentArgs() },
      uses: { groupIndex, lengthOf, ELEMENTS_EACH, word, counted: variant.counted },
      unchecked: true,
    },
    (t, args, { groupIndex, lengthOf, ELEMENTS_EACH, word, counted }) => {
      const [from, to] = [t.view(args.from, word), t.view(args.to, word)];
      const length = lengthOf(args, counted);
      const places = t.range(ELEMENTS_EACH).map((step) => {
        return (groupIndex() * ELEMENTS_EACH + step) * t.localCount + t.localIndex;
      });
      const values = places.map((at) => (at < length ? from[at]! : word()));
      for (const step of t.range(ELEMENTS_EACH)) {
        if (places[step]! < length) to[places[step]!] = values[step]!;
      }
    },
  );
});

export function copyElements(
  call: Call,
  name: ElementType,
  buffers: { readonly from: DeviceBuffer; readonly to: DeviceBuffer },
  extent: Extent,
): Promise<void> {
  const built = copyKernel({ name, counted: extent.count !== undefined });
  const groups = Math.ceil(extent.capacity / (THREADS * ELEMENTS_EACH));
  return call.run(built, merged(buffers, extent), groups);
}
