// SIMD-group matrices (sections 2.4 and 6.7). Which lane holds what is not specified, so the order
// here is not the plain one.
#pragma once

#include "threads.h"

namespace stand_in {
/** The row and the column of one of a lane's two elements. */
inline uint row_of(uint lane) { return lane / 16 * 4 + lane / 2 % 4; }
inline uint column_of(uint lane, uint i) { return lane / 8 % 2 * 4 + lane % 2 * 2 + i; }
inline ulong index_of(uint lane, uint i, ulong stride, bool transposed) {
  return transposed ? column_of(lane, i) * stride + row_of(lane) : row_of(lane) * stride + column_of(lane, i);
}
}

namespace metal {
template <class T, int Columns, int Rows> struct simdgroup_matrix {
  static_assert(stand_in::is_float<T> && Columns == 8 && Rows == 8, "Metal has 8 x 8 of half and float");
  // One that nothing has filled holds no zeros.
  simdgroup_matrix() : elements{T(99), T(99)} {}
  thread T* thread_elements() thread { return elements; }

 private:
  T elements[2];
};
using simdgroup_half8x8 = simdgroup_matrix<half, 8, 8>;
using simdgroup_float8x8 = simdgroup_matrix<float, 8, 8>;

template <class T, int Columns, int Rows> simdgroup_matrix<T, Columns, Rows> make_filled_simdgroup_matrix(T value) {
  simdgroup_matrix<T, Columns, Rows> m;
  m.thread_elements()[0] = m.thread_elements()[1] = value;
  return m;
}

#define MATRIX_ACCESSES(space) \
  template <class T> void simdgroup_load(thread simdgroup_matrix<T, 8, 8>& m, const space T* from, ulong stride, ulong2, bool transposed) { \
    const uint lane = stand_in::meet(0).lane; \
    for (uint i = 0; i < 2; i++) m.thread_elements()[i] = from[stand_in::index_of(lane, i, stride, transposed)]; \
  } \
  template <class T> void simdgroup_store(simdgroup_matrix<T, 8, 8> m, space T* to, ulong stride, ulong2, bool transposed) { \
    const uint lane = stand_in::meet(0).lane; \
    for (uint i = 0; i < 2; i++) to[stand_in::index_of(lane, i, stride, transposed)] = m.thread_elements()[i]; \
  }
MATRIX_ACCESSES(device)
IF_SPACES_DIFFER(MATRIX_ACCESSES(threadgroup))

template <class R, class T, class U>
void simdgroup_multiply_accumulate(thread simdgroup_matrix<R, 8, 8>& d, simdgroup_matrix<T, 8, 8> a, simdgroup_matrix<U, 8, 8> b, simdgroup_matrix<R, 8, 8> c) {
  const stand_in::Meeting meeting = stand_in::meet(float4(a.thread_elements()[0], a.thread_elements()[1], b.thread_elements()[0], b.thread_elements()[1]));
  float left[8][8], right[8][8];
  for (uint lane = 0; lane < stand_in::WIDTH; lane++) {
    const float4 held = meeting.of<float4>(lane);
    for (uint i = 0; i < 2; i++) {
      left[stand_in::row_of(lane)][stand_in::column_of(lane, i)] = held[i];
      right[stand_in::row_of(lane)][stand_in::column_of(lane, i)] = held[2 + i];
    }
  }
  for (uint i = 0; i < 2; i++) {
    float sum = c.thread_elements()[i];
    for (uint k = 0; k < 8; k++) sum += left[stand_in::row_of(meeting.lane)][k] * right[k][stand_in::column_of(meeting.lane, i)];
    d.thread_elements()[i] = R(sum);
  }
}
}
