// A plain copy, and DeviceReduce, DeviceScan and DeviceSelect, all of u32.
#include "peers.cuh"
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>

struct IsOdd {
  __device__ bool operator()(u32 x) const { return x & 1; }
};

Result copy(const u32 *in, u32 *out, int n) {
  float ms = timeOnDevice(
      [&] { return cudaMemcpyAsync(out, in, size_t(n) * sizeof(u32), cudaMemcpyDeviceToDevice); });
  if (checksum(out, n) != checksum(in, n)) fail("the copy is wrong");
  return {ms, {checksum(out, n)}};
}

Result reduce(const u32 *in, u32 *out, int n) {
  float ms = timeCub(
      [&](void *scratch, size_t &bytes) { return cub::DeviceReduce::Sum(scratch, bytes, in, out, n); });
  if (sumOver(n, [=] __device__(u32 i) { return in[i] - (i == 0 ? *out : 0); }) != 0) {
    fail("the sum is wrong");
  }
  return {ms, {checksum(out, 1)}};
}

Result scan(const u32 *in, u32 *out, int n) {
  float ms = timeCub([&](void *scratch, size_t &bytes) {
    return cub::DeviceScan::ExclusiveSum(scratch, bytes, in, out, n);
  });
  if (sumOver(n, [=] __device__(u32 i) { return out[i] != (i ? out[i - 1] + in[i - 1] : 0); })) {
    fail("the scan is wrong");
  }
  return {ms, {checksum(out, n)}};
}

// Keeps the odd elements, by a predicate or by u32 flags that say the same.
Result selectOdd(const u32 *in, u32 *out, int n, bool flagged) {
  Array<u32> flagArray(n), count(1);
  u32 *flags = flagArray.data;
  u32 kept = sumOver(n, [=] __device__(u32 i) { return flags[i] = in[i] & 1; });
  float ms = timeCub([&](void *scratch, size_t &bytes) {
    return flagged ? cub::DeviceSelect::Flagged(scratch, bytes, in, flags, out, count.data, n)
                   : cub::DeviceSelect::If(scratch, bytes, in, out, count.data, n, IsOdd{});
  });
  u32 expected = 0, place = 0;
  for (u32 i = 0; i < u32(n); i++) {
    u32 value = mix(i + 1), odd = value & 1;
    expected += odd * mix(value + mix(~place));
    place += odd;
  }
  if (count.first() != kept || checksum(out, kept) != expected) fail("the selection is wrong");
  return {ms, {expected, checksum(count.data, 1)}};
}

bool scanPeer(const Case &wanted, Result &result) {
  const auto &[name, n, row] = wanted;
  const bool selects = name == "select" || name == "select-flags";
  if (name != "copy" && name != "reduce" && name != "scan" && !selects) return false;
  Array<u32> in(n), out(n);
  fillRandom(in.data, n);
  if (selects) result = selectOdd(in.data, out.data, n, name == "select-flags");
  else result = (name == "copy" ? copy : name == "scan" ? scan : reduce)(in.data, out.data, n);
  return true;
}
