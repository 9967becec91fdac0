// The common, integer, relational, math, matrix and geometric functions (sections 6.2 to 6.7).
// Operands must have exactly one type: anything else is ambiguous in Metal.
#pragma once

#include "types.h"

// Each of these defines a function on scalars, and on vectors lane by lane.
#define LANEWISE1(name, kind, Result, value) \
  template <class T> stand_in::when<stand_in::kind<T>, Result> name(T a) { return Result(value); } \
  template <class T, int N> vec<Result, N> name(vec<T, N> a) { \
    using R = vec<Result, N>; \
    EACH_LANE(R, name(a[i])) \
  }
#define LANEWISE2(name, kind, value) \
  template <class T> stand_in::when<stand_in::kind<T>, T> name(T a, T b) { return T(value); } \
  template <class T, int N> vec<T, N> name(vec<T, N> a, vec<T, N> b) { \
    using R = vec<T, N>; \
    EACH_LANE(R, name(a[i], b[i])) \
  }
#define LANEWISE3(name, kind, value) \
  template <class T> stand_in::when<stand_in::kind<T>, T> name(T a, T b, T c) { return T(value); } \
  template <class T, int N> vec<T, N> name(vec<T, N> a, vec<T, N> b, vec<T, N> c) { \
    using R = vec<T, N>; \
    EACH_LANE(R, name(a[i], b[i], c[i])) \
  }
#define MATH1(name) LANEWISE1(name, is_float, T, __builtin_##name##f(a))
#define MATH2(name) LANEWISE2(name, is_float, __builtin_##name##f(a, b))

namespace stand_in {
template <class T> constexpr int width = 8 * sizeof(T);
template <class T> constexpr bool is_signed = T(-1) < T(0);
template <class T> ulong pattern(T a) { return ulong(a) & (~0ul >> (64 - width<T>)); }

template <class T> T saturated(__int128 value) {
  const __int128 top = (__int128(1) << (width<T> - is_signed<T>)) - 1, bottom = is_signed<T> ? -top - 1 : 0;
  return T(value > top ? top : value < bottom ? bottom : value);
}
}

namespace metal {
MATH1(fabs) MATH1(floor) MATH1(ceil) MATH1(trunc) MATH1(rint) MATH1(sqrt)
MATH1(exp) MATH1(exp2) MATH1(log) MATH1(log2) MATH1(sin) MATH1(cos) MATH1(tan)
MATH1(asin) MATH1(acos) MATH1(atan) MATH1(sinh) MATH1(cosh) MATH1(tanh) MATH1(asinh) MATH1(acosh) MATH1(atanh)
MATH2(pow) MATH2(atan2) MATH2(fmod) MATH2(fmin) MATH2(fmax) MATH2(copysign)
LANEWISE1(rsqrt, is_float, T, 1 / __builtin_sqrtf(a))
LANEWISE1(isnan, is_float, bool, a != a)
LANEWISE1(isinf, is_float, bool, __builtin_isinf(float(a)))
LANEWISE2(step, is_float, b < a ? 0 : 1)
LANEWISE3(fma, is_float, __builtin_fmaf(a, b, c))

LANEWISE2(min, is_number, b < a ? b : a)
LANEWISE2(max, is_number, a < b ? b : a)
LANEWISE3(clamp, is_number, min(max(a, b), c))
LANEWISE1(popcount, is_int, T, __builtin_popcountl(stand_in::pattern(a)))
LANEWISE1(clz, is_int, T, (a ? __builtin_clzl(stand_in::pattern(a)) : 64) - 64 + stand_in::width<T>)
LANEWISE1(ctz, is_int, T, a ? __builtin_ctzl(a) : stand_in::width<T>)
LANEWISE1(reverse_bits, is_int, T, __builtin_bitreverse64(a) >> (64 - stand_in::width<T>))
LANEWISE2(mulhi, is_int, ((unsigned __int128)(a) * (unsigned __int128)(b)) >> stand_in::width<T>)
LANEWISE2(addsat, is_int, stand_in::saturated<T>(__int128(a) + b))

template <class T> stand_in::when<stand_in::is_int<T>, T> extract_bits(T a, uint offset, uint bits) {
  const int spare = stand_in::width<T> - bits;
  return bits == 0 ? 0 : T(ulong(a) << (spare - offset)) >> spare;
}

template <class T> stand_in::when<stand_in::is_int<T>, T> insert_bits(T a, T field, uint offset, uint bits) {
  const ulong mask = bits == 0 ? 0 : ~0ul >> (64 - bits) << offset;
  return T((a & ~mask) | ((ulong(field) << offset) & mask));
}

template <class T> stand_in::when<stand_in::is_float<T>, T> ldexp(T a, int n) { return T(__builtin_ldexpf(a, n)); }
template <class T> stand_in::when<stand_in::is_float<T>, T> frexp(T a, int& n) { return T(__builtin_frexpf(a, &n)); }

template <class T, int N> vec<T, N> ldexp(vec<T, N> a, vec<int, N> n) {
  using R = vec<T, N>;
  EACH_LANE(R, ldexp(a[i], n[i]))
}

template <class T, int N> vec<T, N> frexp(vec<T, N> a, vec<int, N>& n) {
  using R = vec<T, N>;
  EACH_LANE(R, frexp(a[i], n[i]))
}

template <class T, int N> vec<T, N> select(vec<T, N> a, vec<T, N> b, vec<bool, N> takes_b) {
  using R = vec<T, N>;
  EACH_LANE(R, takes_b[i] ? b[i] : a[i])
}

template <int N> bool any(vec<bool, N> a) { return a[0] || a[1] || a[N - 2] || a[N - 1]; }
template <int N> bool all(vec<bool, N> a) { return !any(!a); }

template <class T, int N> stand_in::when<stand_in::is_float<T>, T> dot(vec<T, N> a, vec<T, N> b) {
  T sum = a[0] * b[0];
  for (int i = 1; i < N; i++) sum += a[i] * b[i];
  return sum;
}

template <class T, int N> T length(vec<T, N> a) { return sqrt(dot(a, a)); }
template <class T, int N> T distance(vec<T, N> a, vec<T, N> b) { return length(a - b); }
template <class T, int N> vec<T, N> normalize(vec<T, N> a) { return a / vec<T, N>(length(a)); }

template <class T> vec<T, 3> cross(vec<T, 3> a, vec<T, 3> b) {
  return vec<T, 3>(a.y * b.z - b.y * a.z, a.z * b.x - b.z * a.x, a.x * b.y - b.x * a.y);
}

template <class T, int C, int N> matrix<T, N, C> transpose(matrix<T, C, N> m) {
  matrix<T, N, C> result;
  for (int column = 0; column < C; column++) {
    for (int row = 0; row < N; row++) result[row][column] = m[column][row];
  }
  return result;
}

template <class T, int N, int Rows> vec<T, N> operator*(vec<T, Rows> a, matrix<T, N, Rows> m) {
  using R = vec<T, N>;
  EACH_LANE(R, dot(a, m[i]))
}

template <class T, int C, int Rows> vec<T, Rows> operator*(matrix<T, C, Rows> m, vec<T, C> a) { return a * transpose(m); }

template <class T, int K, int Rows, int N> matrix<T, N, Rows> operator*(matrix<T, K, Rows> a, matrix<T, N, K> b) {
  using R = matrix<T, N, Rows>;
  EACH_LANE(R, a * b[i])
}

template <class T> T determinant(matrix<T, 2, 2> m) { return m[0][0] * m[1][1] - m[1][0] * m[0][1]; }

template <class T, int N> stand_in::when<(N > 2), T> determinant(matrix<T, N, N> m) {
  T sum = 0;
  for (int skipped = 0; skipped < N; skipped++) {
    matrix<T, N - 1, N - 1> rest;
    for (int column = 1; column < N; column++) {
      for (int row = 0; row < N - 1; row++) rest[column - 1][row] = m[column][row + (row >= skipped)];
    }
    sum += T(skipped % 2 ? -1 : 1) * m[0][skipped] * determinant(rest);
  }
  return sum;
}
}
