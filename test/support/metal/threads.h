// Barriers, SIMD-group functions, atomics and logging (sections 6.9, 6.15 and 6.19).
#pragma once

#include "functions.h"

namespace stand_in {
constexpr int WIDTH = 32;

/** What the lanes that met at a SIMD-group function brought to it. */
struct Meeting {
  uint active;
  uint lane;
  const char (*values)[16];

  template <class T> T of(uint other) const {
    const bool present = other < WIDTH && (active >> other & 1);
    const ulong garbage[] = {0x5a5a5a5a5a5a5a5a, 0x5a5a5a5a5a5a5a5a};
    return fetch<T>(present ? (ulong)values[other] : (ulong)garbage);
  }
};

// These are in runtime.cpp. A lane's place in the source tells which others it is together with.
void wait_for_threadgroup();
Meeting meet(const void* value, int size);
void reach(int line);
bool fails_spuriously();

template <class T> constexpr bool can_travel = is_number<T> && sizeof(T) <= 4;
template <class T, int N> constexpr bool can_travel<metal::vec<T, N>> = can_travel<T>;
template <class T> Meeting meet(T value) { return meet(&value, sizeof value); }

using metal::vec;
LANEWISE2(sum, is_number, is_int<T> ? T(ulong(a) + ulong(b)) : T(float(a) + float(b)))
LANEWISE2(product, is_number, is_int<T> ? T(ulong(a) * ulong(b)) : T(float(a) * float(b)))

/** Combines the active lanes that come before this one's position plus `end_offset`. */
template <class T, class Join> T fold(T value, int end_offset, T empty, Join join) {
  const Meeting meeting = meet(value);
  bool first = true;
  for (uint lane = 0; lane < WIDTH && lane < meeting.lane + end_offset; lane++) {
    if (!(meeting.active >> lane & 1)) continue;
    empty = first ? meeting.of<T>(lane) : T(join(empty, meeting.of<T>(lane)));
    first = false;
  }
  return empty;
}
}

namespace metal {
enum class mem_flags { mem_none, mem_device, mem_threadgroup };
constexpr mem_flags operator|(mem_flags a, mem_flags b) { return mem_flags(int(a) | int(b)); }

enum memory_order { memory_order_relaxed, memory_order_seq_cst };
enum thread_scope { thread_scope_simdgroup, thread_scope_threadgroup, thread_scope_device };

inline void threadgroup_barrier(mem_flags) { stand_in::wait_for_threadgroup(); }
inline void simdgroup_barrier(mem_flags) { stand_in::meet(0); }
inline void atomic_thread_fence(mem_flags, memory_order, thread_scope) {}

class simd_vote {
  ulong bits;

 public:
  using vote_t = ulong;
  explicit simd_vote(vote_t bits) : bits(bits) {}
  explicit operator vote_t() const { return bits; }
};

inline simd_vote simd_ballot(bool holds) {
  const stand_in::Meeting meeting = stand_in::meet(holds);
  ulong bits = 0;
  for (uint lane = 0; lane < stand_in::WIDTH; lane++) {
    if (meeting.active >> lane & 1) bits |= ulong(meeting.of<bool>(lane)) << lane;
  }
  return simd_vote(bits);
}

inline bool simd_any(bool holds) { return ulong(simd_ballot(holds)) != 0; }
inline bool simd_all(bool holds) { return !simd_any(!holds); }

inline bool simd_is_first() {
  const stand_in::Meeting meeting = stand_in::meet(0);
  return meeting.lane == ctz(meeting.active);
}

#define TRAVELS template <class T> stand_in::when<stand_in::can_travel<T>, T>
#define SHUFFLE(name, source) \
  TRAVELS name(T value, ushort operand) { \
    const stand_in::Meeting meeting = stand_in::meet(value); \
    const uint lane = meeting.lane; \
    return meeting.of<T>(source); \
  }
#define FOLD(name, end_offset, empty, join) \
  TRAVELS name(T value) { return stand_in::fold(value, end_offset, T(empty), [](T a, T b) { return join; }); }

SHUFFLE(simd_shuffle, operand) SHUFFLE(simd_broadcast, operand) SHUFFLE(simd_shuffle_xor, lane ^ operand)
SHUFFLE(simd_shuffle_up, lane - operand) SHUFFLE(simd_shuffle_down, lane + operand)
SHUFFLE(quad_broadcast, (lane & ~3u) | operand) SHUFFLE(quad_shuffle_xor, lane ^ operand)
FOLD(simd_broadcast_first, stand_in::WIDTH, 0, a)
FOLD(simd_sum, stand_in::WIDTH, 0, stand_in::sum(a, b)) FOLD(simd_product, stand_in::WIDTH, 1, stand_in::product(a, b))
FOLD(simd_min, stand_in::WIDTH, 0, min(a, b)) FOLD(simd_max, stand_in::WIDTH, 0, max(a, b))
FOLD(simd_and, stand_in::WIDTH, 0, a & b) FOLD(simd_or, stand_in::WIDTH, 0, a | b) FOLD(simd_xor, stand_in::WIDTH, 0, a ^ b)
FOLD(simd_prefix_inclusive_sum, 1, 0, stand_in::sum(a, b)) FOLD(simd_prefix_inclusive_product, 1, 1, stand_in::product(a, b))
FOLD(simd_prefix_exclusive_sum, 0, 0, stand_in::sum(a, b)) FOLD(simd_prefix_exclusive_product, 0, 1, stand_in::product(a, b))

template <class T> struct atomic {
  atomic() = default;
  atomic(const atomic&) = delete;

 protected:
  T value;
};
// C++ for OpenCL has types of its own by these names.
#define atomic_int atomic<int>
#define atomic_uint atomic<uint>

// Threads are fibres, so nothing comes between a read and a write.
#define RELAXED(order) __attribute__((enable_if(order == memory_order_relaxed, "atomics are relaxed")))
#define UPDATE(space, name, next) \
  template <class T> T atomic_##name##_explicit(volatile space atomic<T>* cell, stand_in::exactly<T> b, memory_order order) RELAXED(order) { \
    const T a = *(volatile space T*)cell; \
    *(volatile space T*)cell = T(next); \
    return a; \
  }
#define ATOMICS(space) \
  UPDATE(space, exchange, b) UPDATE(space, fetch_add, uint(a) + b) UPDATE(space, fetch_sub, uint(a) - b) \
  UPDATE(space, fetch_min, min(a, b)) UPDATE(space, fetch_max, max(a, b)) \
  UPDATE(space, fetch_and, a & b) UPDATE(space, fetch_or, a | b) UPDATE(space, fetch_xor, a ^ b) \
  template <class T> T atomic_load_explicit(const volatile space atomic<T>* cell, memory_order order) RELAXED(order) { \
    return *(const volatile space T*)cell; \
  } \
  template <class T> void atomic_store_explicit(volatile space atomic<T>* cell, stand_in::exactly<T> b, memory_order order) RELAXED(order) { \
    *(volatile space T*)cell = b; \
  } \
  template <class T> bool atomic_compare_exchange_weak_explicit( \
      volatile space atomic<T>* cell, thread T* expected, stand_in::exactly<T> b, memory_order order, memory_order) RELAXED(order) { \
    const T found = *(volatile space T*)cell; \
    const bool succeeds = found == *expected && !stand_in::fails_spuriously(); \
    if (succeeds) *(volatile space T*)cell = b; \
    *expected = found; \
    return succeeds; \
  }

ATOMICS(device)
IF_SPACES_DIFFER(ATOMICS(threadgroup))

struct os_log {
  template <class... Values> void log(constant char*, Values...) const {}
};
#define os_log_default os_log()
}
