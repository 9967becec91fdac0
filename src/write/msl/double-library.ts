/**
 * IEEE 754 doubles in MSL, on their bits: rounded to nearest, with subnormals. Each function is
 * defined only if it is used. A finite number's size is `hd_digits(a) * 2 ** hd_scale(a)`.
 */
import { f64 } from "../../ir/types.js";
import type { MslDialect } from "./dialect.js";

const SIGN = "0x8000000000000000ul";
const INFINITY = "0x7ff0000000000000ul";
const NAN = "0x7ff8000000000000ul";
const ONE = "0x3ff0000000000000ul";
const TWO_TO_52 = "0x4330000000000000ul";

/** The first line is the signature. */
const LIBRARY = {
  size: `ulong hd_size(f64 a)
    return a & ~${SIGN};`,
  is_nan: `bool hd_is_nan(f64 a)
    return hd_size(a) > ${INFINITY};`,
  is_special: `bool hd_is_special(f64 a)
    return hd_size(a) >= ${INFINITY} || hd_size(a) == 0;`,
  digits: `ulong hd_digits(f64 a)
    const ulong fraction = a & 0xffffffffffffful;
    return (hd_size(a) >> 52) == 0 ? fraction : fraction | (1ul << 52);`,
  scale: `int hd_scale(f64 a)
    return max(int(hd_size(a) >> 52), 1) - 1075;`,
  round_to: `ulong hd_round_to(int fraction_bits, int bias, ulong digits, int scale)
    if (digits == 0) return 0;
    const int lead = int(clz(digits));
    const int exponent = scale + 63 - lead + bias;
    if (exponent > 2 * bias) return ulong(2 * bias + 1) << fraction_bits;
    const int dropped = 63 - fraction_bits + max(1 - exponent, 0);
    if (dropped > 64) return 0;
    const ulong kept = ((digits << lead) >> 1) >> (dropped - 1);
    const ulong rest = (digits << lead) << (64 - dropped);
    const bool up = rest > ${SIGN} || (rest == ${SIGN} && (kept & 1) != 0);
    return (ulong(max(exponent, 1) - 1) << fraction_bits) + kept + ulong(up);`,
  compose: `f64 hd_compose(ulong sign_from, ulong digits, int scale)
    return (sign_from & ${SIGN}) | hd_round_to(52, 1023, digits, scale);`,

  neg: `f64 hd_neg(f64 a)
    return a ^ ${SIGN};`,
  add: `f64 hd_add(f64 a, f64 b)
    const f64 large = hd_size(a) < hd_size(b) ? b : a, small = a ^ b ^ large;
    if (hd_size(large) >= ${INFINITY}) return small == hd_neg(large) ? ${NAN} : large;
    if (small == hd_neg(large)) return 0;
    const int gap = min(hd_scale(large) - hd_scale(small), 63);
    const ulong x = hd_digits(large) << 10, whole = hd_digits(small) << 10;
    const ulong y = (whole >> gap) | ulong((whole >> gap) << gap != whole);
    return hd_compose(large, long(a ^ b) < 0 ? x - y : x + y, hd_scale(large) - 10);`,
  sub: `f64 hd_sub(f64 a, f64 b)
    return hd_add(a, hd_neg(b));`,
  mul: `f64 hd_mul(f64 a, f64 b)
    const ulong large = max(hd_size(a), hd_size(b)), small = min(hd_size(a), hd_size(b));
    if (large > ${INFINITY} || (large == ${INFINITY} && small == 0)) return ${NAN};
    if (large == ${INFINITY} || small == 0) return ((a ^ b) & ${SIGN}) | (small == 0 ? 0 : large);
    const int p = int(clz(hd_digits(a))), q = int(clz(hd_digits(b)));
    const ulong x = hd_digits(a) << p, y = hd_digits(b) << q;
    const int scale = hd_scale(a) - p + hd_scale(b) - q + 64;
    return hd_compose(a ^ b, mulhi(x, y) | ulong(x * y != 0), scale);`,
  div: `f64 hd_div(f64 a, f64 b)
    if (hd_is_nan(a) || hd_is_nan(b) || (hd_is_special(a) && hd_size(a) == hd_size(b))) return ${NAN};
    if (hd_is_special(a)) return a ^ (b & ${SIGN});
    if (hd_is_special(b)) return b ^ ${INFINITY} ^ (a & ${SIGN});
    const int p = int(clz(hd_digits(a))) - 2, q = int(clz(hd_digits(b))) - 2;
    const ulong divisor = hd_digits(b) << q;
    ulong rest = hd_digits(a) << p, quotient = 0;
    for (int bit = 0; bit < 58; bit++) {
      const bool fits = rest >= divisor;
      quotient = 2 * quotient + ulong(fits);
      rest = 2 * (fits ? rest - divisor : rest);
    }
    return hd_compose(a ^ b, quotient | ulong(rest != 0), hd_scale(a) - p - hd_scale(b) + q - 57);`,
  sqrt: `f64 hd_sqrt(f64 a)
    if (hd_size(a) == 0 || a == ${INFINITY}) return a;
    if (a > ${INFINITY}) return ${NAN};
    int lead = int(clz(hd_digits(a)));
    lead -= (hd_scale(a) - lead) & 1;
    ulong digits = hd_digits(a) << lead, root = 0, rest = 0;
    for (int bit = 0; bit < 57; bit++, digits <<= 2) {
      rest = 4 * rest + (digits >> 62);
      const bool fits = rest > 4 * root;
      rest -= fits ? 4 * root + 1 : 0;
      root = 2 * root + ulong(fits);
    }
    return hd_compose(0, root | ulong(rest != 0), (hd_scale(a) - lead) / 2 - 25);`,

  rank: `long hd_rank(f64 a)
    return long(a) < 0 ? -long(hd_size(a)) : long(a);`,
  le: `bool hd_le(f64 a, f64 b)
    return !hd_is_nan(a) && !hd_is_nan(b) && hd_rank(a) <= hd_rank(b);`,
  lt: `bool hd_lt(f64 a, f64 b)
    return !hd_is_nan(a) && !hd_is_nan(b) && hd_rank(a) < hd_rank(b);`,
  ge: `bool hd_ge(f64 a, f64 b)
    return hd_le(b, a);`,
  gt: `bool hd_gt(f64 a, f64 b)
    return hd_lt(b, a);`,
  eq: `bool hd_eq(f64 a, f64 b)
    return !hd_is_nan(a) && hd_rank(a) == hd_rank(b);`,
  ne: `bool hd_ne(f64 a, f64 b)
    return !hd_eq(a, b);`,
  min: `f64 hd_min(f64 a, f64 b)
    return hd_is_nan(b) || hd_lt(a, b) ? a : b;`,
  max: `f64 hd_max(f64 a, f64 b)
    return hd_is_nan(b) || hd_lt(b, a) ? a : b;`,

  trunc: `f64 hd_trunc(f64 a)
    const int dropped = -hd_scale(a);
    return dropped <= 0 ? a : dropped > 52 ? a & ${SIGN} : (a >> dropped) << dropped;`,
  floor: `f64 hd_floor(f64 a)
    return hd_lt(a, hd_trunc(a)) ? hd_sub(hd_trunc(a), ${ONE}) : hd_trunc(a);`,
  ceil: `f64 hd_ceil(f64 a)
    return hd_neg(hd_floor(hd_neg(a)));`,
  round: `f64 hd_round(f64 a)
    if (hd_size(a) >= ${TWO_TO_52}) return a;
    return (a & ${SIGN}) | hd_sub(hd_add(hd_size(a), ${TWO_TO_52}), ${TWO_TO_52});`,
  ldexp: `f64 hd_ldexp(f64 a, int n)
    return hd_is_special(a) ? a : hd_compose(a, hd_digits(a), hd_scale(a) + clamp(n, -4096, 4096));`,
  frexpExponent: `int hd_frexpExponent(f64 a)
    return hd_is_special(a) ? 0 : hd_scale(a) + 64 - int(clz(hd_digits(a)));`,
  frexpFraction: `f64 hd_frexpFraction(f64 a)
    return hd_ldexp(a, -hd_frexpExponent(a));`,

  from_ulong: `f64 hd_from_ulong(ulong a)
    return hd_compose(0, a, 0);`,
  from_long: `f64 hd_from_long(long a)
    return hd_compose(ulong(a), a < 0 ? 0 - ulong(a) : ulong(a), 0);`,
  from_float: `f64 hd_from_float(float a)
    const ulong bits = ulong(as_type<uint>(a)), fraction = bits & 0x7fffff;
    const int exponent = int((bits >> 23) & 0xff);
    if (exponent == 0xff) return ((bits >> 31) << 63) | ${INFINITY} | (fraction << 29);
    const ulong digits = exponent == 0 ? fraction : fraction | 0x800000;
    return hd_compose(bits << 32, digits, max(exponent, 1) - 150);`,
  to_ulong: `ulong hd_to_ulong(f64 a)
    const int scale = clamp(hd_scale(a), -63, 63);
    const ulong size = scale < 0 ? hd_digits(a) >> -scale : hd_digits(a) << scale;
    return long(a) < 0 ? 0 - size : size;`,
  to_float: `float hd_to_float(f64 a)
    const ulong size = hd_is_nan(a) ? 0x7fc00000 : hd_round_to(23, 127, hd_digits(a), hd_scale(a));
    return as_type<float>(uint(size | ((a >> 63) << 31)));`,
  to_half: `half hd_to_half(f64 a)
    const ulong size = hd_is_nan(a) ? 0x7e00 : hd_round_to(10, 15, hd_digits(a), hd_scale(a));
    return as_type<half>(ushort(size | ((a >> 63) << 15)));`,
};

export type DoubleFunction = keyof typeof LIBRARY;

export function isDoubleFunction(name: string): name is DoubleFunction {
  return Object.hasOwn(LIBRARY, name);
}

/** Defines it, after those that it calls, and gives its name. */
export function doubleFunction(dialect: MslDialect, name: DoubleFunction): string {
  const [signature, ...body] = LIBRARY[name].split("\n    ");
  dialect.typeName(f64);
  for (const [, called] of body.join().matchAll(/\bhd_(\w+)\(/g)) {
    doubleFunction(dialect, called as DoubleFunction);
  }
  return dialect.helper(signature!, ...body);
}
