// Scalars, vectors and matrices (chapters 2 and 3), and address spaces (chapter 4).
#pragma once

// Code is checked as C++ for OpenCL, whose address spaces work on classes as Metal's do. It is run
// as plain C++, in one address space, where a sanitiser can watch for undefined behaviour.
#ifdef __OPENCL_CPP_VERSION__
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define thread __private
#define device __global
#define constant const __constant
#define threadgroup __local
#define IF_SPACES_DIFFER(...) __VA_ARGS__
#else
#define thread
#define device
#define constant const
#define threadgroup
#define IF_SPACES_DIFFER(...)
typedef __fp16 half;
constexpr half operator""h(long double value) { return half(float(value)); }
#endif
#define coherent(scope)

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;

namespace stand_in {
template <bool Holds, class T = void> struct only_if {};
template <class T> struct only_if<true, T> { using type = T; };
template <bool Holds, class T = void> using when = typename only_if<Holds, T>::type;
/** A parameter of this type takes no part in deduction, so it converts as a plain one would. */
template <class T> using exactly = when<true, T>;
template <class T> constexpr bool is_bool = __is_same(T, bool);
template <class T> constexpr bool is_float = __is_same(T, float) || __is_same(T, half);
template <class T> constexpr bool is_int = __is_integral(T) && !is_bool<T>;
template <class T> constexpr bool is_number = is_float<T> || is_int<T>;

/** `copy() = x` is the value of `x`, in no address space. */
struct copy {
  template <class T> T operator=(T value) const;
};

/** The lanes of a vector are not promoted to int, so a product of two ushort cannot overflow. */
template <class T> T lane(T value) { return value; }
inline uint lane(ushort value) { return value; }

template <class T, int N> struct lanes;
template <class T> struct lanes<T, 2> { T x, y; };
template <class T> struct lanes<T, 3> { T x, y, z; };
template <class T> struct lanes<T, 4> { T x, y, z, w; };

template <class T> inline T fetch(ulong address) {
  T value;
  __builtin_memcpy((void*)(ulong)&value, (const void*)address, sizeof(T));
  return value;
}
}

// A store writes every byte of the type, the fourth lane of a 3-vector included.
#define LIVES_ANYWHERE(Type) \
  Type() = default; \
  Type(const Type&) = default; \
  IF_SPACES_DIFFER(Type(constant Type& place);) \
  void operator=(Type value) { __builtin_memcpy((void*)(ulong)this, (void*)(ulong)&value, sizeof value); }
#define INDEXES(Part) \
  Part& operator[](ulong index) { return ((Part*)this)[index]; } \
  const Part& operator[](ulong index) const { return ((const Part*)this)[index]; } \
  IF_SPACES_DIFFER(constant Part& operator[](ulong index) constant;)
#define EACH_LANE(Result, lane) \
  Result result; \
  for (int i = 0; i < N; i++) result[i] = lane; \
  return result;

namespace metal {
template <class T, int N> struct packed_vec;

template <class T, int N> struct alignas(sizeof(T) * (N == 2 ? 2 : 4)) vec : stand_in::lanes<T, N> {
  LIVES_ANYWHERE(vec)
  INDEXES(T)
  vec(T each) {
    for (int i = 0; i < N; i++) (*this)[i] = each;
  }
  vec(T x, T y) : stand_in::lanes<T, N>{x, y} { static_assert(N == 2, "wrong number of lanes"); }
  vec(T x, T y, T z) : stand_in::lanes<T, N>{x, y, z} { static_assert(N == 3, "wrong number of lanes"); }
  vec(T x, T y, T z, T w) : stand_in::lanes<T, N>{x, y, z, w} {}
  explicit vec(packed_vec<T, N> packed) : stand_in::lanes<T, N>(packed) {}
  template <class U, class = stand_in::when<!__is_same(T, U)>> explicit vec(vec<U, N> other) {
    for (int i = 0; i < N; i++) (*this)[i] = T(other[i]);
  }
};

template <class T, int N> struct packed_vec : stand_in::lanes<T, N> {
  LIVES_ANYWHERE(packed_vec)
  INDEXES(T)
  packed_vec(vec<T, N> value) : stand_in::lanes<T, N>(value) {}
};

template <class T, int Columns, int Rows> struct matrix {
  using column = vec<T, Rows>;
  LIVES_ANYWHERE(matrix)
  INDEXES(column)
  matrix(column a, column b) : columns{a, b} { static_assert(Columns == 2, "wrong number of columns"); }
  matrix(column a, column b, column c) : columns{a, b, c} { static_assert(Columns == 3, "wrong number of columns"); }
  matrix(column a, column b, column c, column d) : columns{a, b, c, d} {}

 protected:
  column columns[Columns];
};

#define BINARY(op, Result, allowed) \
  template <class T, int N> stand_in::when<allowed, vec<Result, N>> operator op(vec<T, N> a, vec<T, N> b) { \
    using R = vec<Result, N>; \
    EACH_LANE(R, Result(stand_in::lane(a[i]) op b[i])) \
  }
#define ASSIGNING(op) \
  template <class T, int N, class U> void operator op##=(vec<T, N>& a, U b) { a = a op b; }
#define ARITHMETIC(op, kind) BINARY(op, T, stand_in::kind<T>) ASSIGNING(op)
#define SHIFT(op) \
  template <class T, class U, int N> \
  stand_in::when<stand_in::is_int<T> && sizeof(T) == sizeof(U), vec<T, N>> operator op(vec<T, N> a, vec<U, N> b) { \
    using R = vec<T, N>; \
    EACH_LANE(R, T(a[i] op b[i])) \
  } \
  ASSIGNING(op)
#define UNARY(op, kind) \
  template <class T, int N> stand_in::when<stand_in::kind<T>, vec<T, N>> operator op(vec<T, N> a) { \
    using R = vec<T, N>; \
    EACH_LANE(R, T(op a[i])) \
  }

ARITHMETIC(+, is_number) ARITHMETIC(-, is_number) ARITHMETIC(*, is_number) ARITHMETIC(/, is_number)
ARITHMETIC(%, is_int) ARITHMETIC(&, is_int) ARITHMETIC(|, is_int) ARITHMETIC(^, is_int)
SHIFT(<<) SHIFT(>>)
BINARY(==, bool, true) BINARY(!=, bool, true)
BINARY(<, bool, true) BINARY(<=, bool, true) BINARY(>, bool, true) BINARY(>=, bool, true)
BINARY(&&, bool, stand_in::is_bool<T>) BINARY(||, bool, stand_in::is_bool<T>)
UNARY(-, is_number) UNARY(~, is_int) UNARY(!, is_bool)

#define VECTORS(T) using T##2 = vec<T, 2>; using T##3 = vec<T, 3>; using T##4 = vec<T, 4>;
#define PACKED(T) VECTORS(T) using packed_##T##3 = packed_vec<T, 3>;
#define MATRICES(T, C) \
  using T##C##x2 = matrix<T, C, 2>; using T##C##x3 = matrix<T, C, 3>; using T##C##x4 = matrix<T, C, 4>;

VECTORS(bool) VECTORS(long) VECTORS(ulong)
PACKED(char) PACKED(uchar) PACKED(short) PACKED(ushort) PACKED(int) PACKED(uint) PACKED(half) PACKED(float)
MATRICES(half, 2) MATRICES(half, 3) MATRICES(half, 4) MATRICES(float, 2) MATRICES(float, 3) MATRICES(float, 4)

static_assert(sizeof(float3) == 16 && alignof(float3) == 16 && sizeof(packed_float3) == 12, "table 2.3");
static_assert(sizeof(half3x3) == 24 && alignof(half3x3) == 8 && sizeof(bool3) == 4, "table 2.5");

template <class To, class From> To as_type(From value) {
  static_assert(sizeof(To) == sizeof(From), "as_type needs types of one size");
  return stand_in::fetch<To>((ulong)&value);
}
}
