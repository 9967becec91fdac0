// DeviceRadixSort, in the form that leaves its input alone.
#include "peers.cuh"
#include <cub/device/device_radix_sort.cuh>

template <class Key, bool Pairs> Result radix(int n) {
  Sorting<Key> s(n);
  float ms = timeCub([&](void *scratch, size_t &bytes) {
    if constexpr (Pairs) {
      return cub::DeviceRadixSort::SortPairs(scratch, bytes, s.keys.data, s.sorted.data,
                                             s.values.data, s.moved.data, n);
    } else {
      return cub::DeviceRadixSort::SortKeys(scratch, bytes, s.keys.data, s.sorted.data, n);
    }
  });
  return s.verified(ms, Pairs, n);
}

bool radixPeer(const Case &wanted, Result &result) {
  if (wanted.name == "radix-u32") result = radix<u32, false>(wanted.length);
  else if (wanted.name == "radix-u64") result = radix<u64, false>(wanted.length);
  else if (wanted.name == "radix-pairs") result = radix<u32, true>(wanted.length);
  else return false;
  return true;
}
