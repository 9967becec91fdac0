// DeviceSegmentedSort, of u32 keys in equal rows.
#include "peers.cuh"
#include <cub/device/device_segmented_sort.cuh>

bool segmentedPeer(const Case &wanted, Result &result) {
  if (wanted.name != "segmented") return false;
  const int n = wanted.length, row = wanted.row, rows = n / row;
  if (n % row != 0) fail("the rows must be whole");
  Sorting<u32> s(n);
  Array<int> offsetArray(rows + 1);
  int *offsets = offsetArray.data;
  fillSteps(offsets, rows + 1, row);
  float ms = timeCub([&](void *scratch, size_t &bytes) {
    return cub::DeviceSegmentedSort::SortKeys(scratch, bytes, s.keys.data, s.sorted.data, n, rows,
                                              offsets, offsets + 1);
  });
  result = s.verified(ms, false, row);
  return true;
}
