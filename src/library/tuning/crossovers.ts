/** The sizes at which one sorting algorithm overtakes another. GPU times are from an H100. */

/**
 * The longest rows of wide items that `hotsort` is faster for. 2^24 u32 pairs take it and `mergepath`
 * 166 and 225 µs in rows of 128, 261 and 249 in rows of 512, and 377 and 268 in rows of 2,048.
 */
export const WIDE_ROWS_UP_TO = 512;

/**
 * By the bytes in a key, the longest array that `mergepath` is faster for. It and the radix sort take
 * 53 and 54 µs for 2^19 u32, and 159 and 165 for 2^21 u64. The narrow keys' are estimates.
 */
export const MERGES_UP_TO: Readonly<Record<number, number>> = {
  1: 2 ** 13,
  2: 2 ** 16,
  4: 2 ** 19,
  8: 2 ** 21,
};

/**
 * From here the radix sort takes rows of keys of up to 4 bytes. On an H200, it and `mergepath` take
 * 506 and 464 µs for 2^24 u32 in rows of 2^18, 697 and 1,010 for an argsort of those, and 480 and 566
 * in rows of 2^20. For just two rows of 2^20 they take 114 and 95.
 */
export const RADIX_ROWS = { leastLength: 2 ** 18, leastKeys: 2 ** 23 };

/**
 * `topK` sorts shorter rows, as a selection keeps 2 KB of counts for each. On an H200, for 2^24 keys in
 * rows of 4,096 and of 1,024, selecting takes 224 and 630 µs, and sorting 545 and 482.
 */
export const LEAST_ROW_TO_SELECT = 4096;

/** To argsort 2^20 f32s in rows of 32 and 128, radix takes 112 and 48 ms, and hotsort 26 and 58. */
export const LEAST_CPU_RADIX_RUN = 100;
