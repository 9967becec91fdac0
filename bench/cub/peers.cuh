// What the peers share. data.ts has the same inputs, checksum and timing for Heddle's side.
#pragma once
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

using u32 = uint32_t;
using u64 = uint64_t;

struct Case {
  std::string name;
  int length;
  int row;
};

struct Result {
  float ms;
  std::vector<u32> checksums;
};

// Each gives false for a name that is not one of its own.
bool scanPeer(const Case &, Result &);
bool radixPeer(const Case &, Result &);
bool mergePeer(const Case &, Result &);
bool segmentedPeer(const Case &, Result &);

[[noreturn]] inline void fail(const char *reason) {
  std::fprintf(stderr, "%s\n", reason);
  std::exit(1);
}

inline void check(cudaError_t status) {
  if (status != cudaSuccess) fail(cudaGetErrorString(status));
}

template <class T> struct Array {
  T *data;
  explicit Array(size_t length) {
    check(cudaMalloc(&data, length * sizeof(T)));
    check(cudaMemset(data, 0xa5, length * sizeof(T)));
  }
  Array(const Array &) = delete;
  ~Array() { cudaFree(data); }
  T first() const {
    T value;
    check(cudaMemcpy(&value, data, sizeof(T), cudaMemcpyDeviceToHost));
    return value;
  }
};

// A bijection, so no two keys are equal.
__host__ __device__ inline u32 mix(u32 x) {
  x = (x ^ (x >> 16)) * 0x7feb352du;
  x = (x ^ (x >> 15)) * 0x846ca68bu;
  return x ^ (x >> 16);
}

template <class Term> __global__ void sumKernel(u32 *sum, u32 length, Term term) {
  u32 own = 0;
  for (u32 i = blockIdx.x * blockDim.x + threadIdx.x; i < length; i += gridDim.x * blockDim.x) {
    own += term(i);
  }
  atomicAdd(sum, own);
}

// Adds up term(i) on the device, modulo 2^32. It serves to generate and to verify too.
template <class Term> u32 sumOver(u32 length, Term term) {
  Array<u32> sum(1);
  check(cudaMemset(sum.data, 0, sizeof(u32)));
  sumKernel<<<1024, 256>>>(sum.data, length, term);
  check(cudaGetLastError());
  return sum.first();
}

template <class T> u32 wordsIn(size_t length) { return length * sizeof(T) / sizeof(u32); }

template <class T> void fillRandom(T *array, int length) {
  u32 *words = reinterpret_cast<u32 *>(array);
  sumOver(wordsIn<T>(length), [=] __device__(u32 i) { return words[i] = mix(i + 1); });
}

template <class T> void fillSteps(T *array, int length, u32 step) {
  sumOver(length, [=] __device__(u32 i) { return array[i] = i * step; });
}

template <class T> u32 checksum(const T *array, int length) {
  const u32 *words = reinterpret_cast<const u32 *>(array);
  return sumOver(wordsIn<T>(length), [=] __device__(u32 i) { return mix(words[i] + mix(~i)); });
}

// Keeps the card busy while the host queues the work, so that no launch latency is timed.
void holdUp();

// The median of 15 runs.
template <class Work> float timeOnDevice(Work work) {
  cudaEvent_t start, end;
  check(cudaEventCreate(&start));
  check(cudaEventCreate(&end));
  std::vector<float> times;
  for (int round = -2; round < 15; round++) {
    holdUp();
    check(cudaEventRecord(start));
    check(work());
    check(cudaEventRecord(end));
    check(cudaEventSynchronize(end));
    float ms;
    check(cudaEventElapsedTime(&ms, start, end));
    if (round >= 0) times.push_back(ms);
  }
  check(cudaEventDestroy(start));
  check(cudaEventDestroy(end));
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

// `call` takes CUB's scratch and its size, which are allocated outside the timing.
template <class Call> float timeCub(Call call) {
  size_t bytes = 0;
  check(call(nullptr, bytes));
  Array<char> scratch(bytes + 1);
  return timeOnDevice([&] { return call(scratch.data, bytes); });
}

// A sort's buffers. A value is the index that its key started at.
template <class Key> struct Sorting {
  int length;
  Array<Key> keys, sorted;
  Array<u32> values, moved;

  explicit Sorting(int length)
      : length(length), keys(length), sorted(length), values(length), moved(length) {
    fillRandom(keys.data, length);
    fillSteps(values.data, length, 1);
  }

  Result verified(float ms, bool pairs, u32 row) const {
    const Key *in = keys.data, *out = sorted.data;
    const u32 *from = moved.data;
    u32 faults = sumOver(length, [=] __device__(u32 i) {
      return (i % row > 0 && out[i - 1] >= out[i]) || (pairs && in[from[i]] != out[i]);
    });
    u32 drift = sumOver(length, [=] __device__(u32 i) {
      auto print = [=](u64 key) { return mix(u32(key) + mix(u32(key >> 32) + i / row)); };
      return print(in[i]) - print(out[i]);
    });
    if (faults != 0 || drift != 0) fail("the keys are not sorted");
    Result result{ms, {checksum(out, length)}};
    if (pairs) result.checksums.push_back(checksum(from, length));
    return result;
  }
};
