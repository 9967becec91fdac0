// DeviceMergeSort, in the form that leaves its input alone.
#include "peers.cuh"
#include <cub/device/device_merge_sort.cuh>

struct Less {
  template <class Key> __device__ bool operator()(Key a, Key b) const { return a < b; }
};

template <class Key, bool Pairs> Result mergeSort(int n) {
  Sorting<Key> s(n);
  float ms = timeCub([&](void *scratch, size_t &bytes) {
    if constexpr (Pairs) {
      return cub::DeviceMergeSort::SortPairsCopy(scratch, bytes, s.keys.data, s.values.data,
                                                 s.sorted.data, s.moved.data, n, Less{});
    } else {
      return cub::DeviceMergeSort::SortKeysCopy(scratch, bytes, s.keys.data, s.sorted.data, n,
                                                Less{});
    }
  });
  return s.verified(ms, Pairs, n);
}

bool mergePeer(const Case &wanted, Result &result) {
  if (wanted.name == "merge-u32") result = mergeSort<u32, false>(wanted.length);
  else if (wanted.name == "merge-u64") result = mergeSort<u64, false>(wanted.length);
  else if (wanted.name == "merge-pairs") result = mergeSort<u32, true>(wanted.length);
  else return false;
  return true;
}
