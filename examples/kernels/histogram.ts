import { kernel, read, readWrite, u32 } from "heddle";

/** Adds the count of each byte value in `words` to 256 `bins`. Launch any number of workgroups. */
export const histogram = kernel(
  { name: "histogram", workgroupSize: 256, args: { words: read(u32), bins: readWrite(u32) } },
  (t, { words, bins }) => {
    // Counting in workgroup memory first leaves few updates to contend for the buffer.
    const counts = t.workgroupArray(t.u32, 256);
    counts[t.localIndex] = 0;
    t.barrier();
    for (let i = t.globalId.x; i < words.length; i += t.groupCount.x * t.localCount) {
      const word = words[i];
      for (const shift of [0, 8, 16, 24]) t.atomic.add(counts, (word >>> shift) & 255, 1);
    }
    t.barrier();
    t.atomic.add(bins, t.localIndex, counts[t.localIndex]);
  },
);
