/** Programs whose results Dawn decides. Their operands come from a buffer, so that nothing folds. */

export const THREADS = 16;
export const SLOTS = 128;

const PRELUDE = `
@group(0) @binding(0) var<storage> input: array<u32>;
@group(0) @binding(1) var<storage, read_write> words: array<u32>;
@group(0) @binding(2) var<storage, read_write> reals: array<f32>;
var<private> next: vec2u;
fn put(x: u32) { words[next.x] = x; next.x++; }
fn puti(x: i32) { put(u32(x)); }
fn put4(v: vec4u) { for (var k = 0; k < 4; k++) { put(v[k]); } }
fn real(x: f32) { reals[next.y] = x; next.y += 1; }
fn real3(v: vec3f) { real(v.x); real(v.g); real(v[2]); }
struct Ids {
  @builtin(local_invocation_index) local: u32,
  @builtin(num_workgroups) groups: vec3u,
}
@compute @workgroup_size(4, ${THREADS / 4})
fn main(ids: Ids, @builtin(global_invocation_id) global: vec3u) {
  next = vec2(ids.local * ${SLOTS});
  put(global.x * 100 + global.y * 10 + ids.groups.z + arrayLength(&input));
  real(0);
  body(ids.local, input[ids.local], input[ids.local + ${THREADS}]);
}`;

const MIN = 0x8000_0000;
// biome-ignore format: the second row is each invocation's second operand
export const INPUT = Uint32Array.of(
  0, 1, 7, -7, 7, -7, MIN, MIN - 1, -1, 50331651, 0xf0000000, 0x12345678, 0xdeadbeef, 255, 1000, 96,
  0, 0, 3, 3, -3, -3, -1, 1, 32, 3, 4, 37, 0x8badf00d, 31, 9, 16,
);

const BODIES = {
  integers: `
fn body(id: u32, a: u32, b: u32) {
  let i = i32(a); let j = bitcast<i32>(b);
  put4(vec4(a + b, a - b, a * b, a / b)); put4(vec4(a % b, a << b, a >> b, ~a ^ b));
  puti(i / j); puti(i >> b); puti(-i); puti(abs(i)); puti(sign(i)); puti(clamp(i, -5, 100));
  puti((i % 1000) % 7); puti(min(i, j)); put(max(a, b)); puti(1 << b);
  put4(vec4(countOneBits(a), countLeadingZeros(a), countTrailingZeros(a), reverseBits(a)));
  put(firstLeadingBit(a)); puti(firstLeadingBit(i)); put(firstTrailingBit(a));
  puti(extractBits(i, b % 40, 12)); put(insertBits(a, 0x5a5a, b % 40, id));
  put4(extractBits(vec4(a, b, id, 1), 1, id)); put4(100 / vec4(a, b, id, 1) + 3);
  puti(dot(vec2(i, j), vec2(3, -2))); put(dot4U8Packed(a, b)); puti(dot4I8Packed(a, b));
  let v = vec4(i, j, -i, 130);
  put4(vec4(pack4xI8(v), pack4xI8Clamp(v), pack4xU8(vec4u(v)), pack4xU8Clamp(vec4u(v))));
  put4(unpack4xU8(a)); put4(vec4u(unpack4xI8(a)));
  put4(select(vec4(1), vec4(a).wzyx, v < vec4(j))); put(u32(any(v == vec4(7)) | all(v != vec4())));
  put(select(3u, 4, bool(a)));
}`,

  floats: `
fn body(id: u32, a: u32, b: u32) {
  let x = f32(id) * 0.37 - 2.6; let y = f32(b % 7) + 0.75; let t = fract(x);
  real3(vec3(floor(x), ceil(x), trunc(x))); real3(vec3(round(f32(id) / 2), t, x % y));
  real3(vec3(sin(x), cos(x), tan(t))); real3(vec3(asin(t), acos(t), atan(x)));
  real3(vec3(sinh(x), cosh(x), tanh(x))); real3(vec3(asinh(x), acosh(y + 1), atanh(t / 2)));
  real3(vec3(exp(x), exp2(x), pow(y, x))); real3(vec3(log(y), log2(y), atan2(x, y)));
  real3(vec3(sqrt(y), inverseSqrt(y), saturate(x))); real3(vec3(degrees(x), radians(x), sign(x)));
  real3(vec3(step(y, x), smoothstep(-1, y, x), fma(x, y, t))); real(ldexp(x, i32(id) - 4));
  let v = vec3(x, y, 1); let n = normalize(vec3(t, -1, x));
  real3(mix(v, n, t)); real3(mix(v, n, v)); real3(cross(v, n)); real3(reflect(v, n));
  real3(refract(normalize(v), n, 1.2)); real3(faceForward(v, n, v.zxy));
  real3(vec3(length(v), distance(v, n), dot(v, n)));
  let m = mat2x3(v, n); let w = mat3x2(x, 1, y, 2, t, 3);
  real3(m * vec2(2, y)); real((v * m).y); real3((m * w - 2 * (m * w) * t)[id % 3]);
  real(determinant(w * m)); real3(transpose(w)[1]);
  let f = frexp(vec2(x, y)); real(f.fract.x); puti(f.exp.y); let g = modf(x); real(g.fract); real(g.whole);
  let big = x * 2e9; puti(i32(big)); put(u32(big)); puti(i32(x)); put(u32(x));
  put(bitcast<u32>(f32(a))); put(bitcast<u32>(f32(i32(a)))); real(quantizeToF16(y));
  let q = vec4(f32(id) / 4 - 2, y, -0.3, 0.2);
  put4(vec4(pack4x8snorm(q * 1.1), pack4x8unorm(q * 1.1), pack2x16snorm(q.yz), pack2x16unorm(q.yw)));
  put(pack2x16float(q.xy)); real3(unpack4x8snorm(a).xyw); real3(unpack4x8unorm(a).xzw);
  real3(vec3(unpack2x16snorm(a), 0)); real3(vec3(unpack2x16unorm(a), unpack2x16float(b & 0x3fff).x));
}`,

  control: `
var<private> calls: u32;
fn bump() -> bool { calls = calls * 3 + 1; return (calls & 1) == 1; }
fn tick() -> u32 { calls += 1; return calls; }
fn search(a: u32) -> i32 {
  for (var k = 0; ; k++) { switch (a >> u32(k)) & 3 { case 1 { return k; } case 2, 3 { continue; } default { if k > 4 { break; } continue; } } return -k; }
}
fn body(id: u32, a: u32, b: u32) {
  put(u32(a != 0 && bump())); put(u32(b > 3 || bump() || (id < 9 && bump()))); put(calls);
  var cells = array(1u, 2, 3, 4); calls = 0;
  cells[tick()] += tick() * 10; cells[tick()] = tick(); put(calls + tick() + calls);
  put4(vec4(cells[0], cells[1], cells[2], cells[3])); puti(search(a));
  var n = 0u; var sum = 0u;
  loop {
    let step = 1 + (n & 1);
    if n == b { continue; } else if n > 12 { break; }
    var inner = n;
    while inner > 2 { inner -= 3; if inner == 1 { continue; } sum++; }
    sum += n;
    continuing { n += step; break if n > id; }
  }
  put(n); put(sum);
  switch i32(a) { case -7: { put(1); } case 0, default, 1: { put(2); } case 7 { if b == 3 { break; } put(3); } }
  let id2 = id; { let id = id2 * 2; put(id); } put(id);
  const TABLE = array(vec2(1, 2), vec2(3, 4), vec2(5, 6.5));
  real(TABLE[id % 3][a & 1]); let copy = cells; cells[1] = 0; put(copy[id & 3]);
}`,

  memory: `
struct Inner { a: vec3f, b: u32, @align(32) c: vec2u, @size(20) d: i32, m: mat2x3f }
struct Outer { first: u32, items: array<Inner, 1>, tail: array<vec3u> }
@group(0) @binding(3) var<storage, read_write> outer: Outer;
override SCALE = 3u; override TWICE = SCALE * 2; override COUNT: i32 = ${THREADS};
var<private> start = vec2(TWICE, 5);
var<workgroup> tile: array<u32, COUNT>;
var<workgroup> cells: array<atomic<i32>, 8>;
var<workgroup> chosen: Inner;
fn swap(p: ptr<function, vec2u>, q: ptr<private, vec2u>) { let t = *p; *p = *q; *q = t; p.y++; }
fn last(p: ptr<storage, array<vec3u>, read_write>) -> u32 { return p[arrayLength(p) - 1].z; }
fn body(id: u32, a: u32, b: u32) {
  put(tile[id]); workgroupBarrier();
  tile[id] = a; workgroupBarrier(); put(tile[(id + 1) % ${THREADS}]);
  let i = i32(a);
  atomicAdd(&cells[0], i); atomicSub(&cells[1], i); atomicMin(&cells[2], i); atomicMax(&cells[3], i);
  atomicOr(&cells[4], i & 0xfff); atomicXor(&cells[5], i);
  if id == 3 {
    atomicStore(&cells[6], 40); puti(atomicAnd(&cells[6], 60)); puti(atomicExchange(&cells[7], 2));
    let missed = atomicCompareExchangeWeak(&cells[6], 41, 5); puti(missed.old_value); put(u32(missed.exchanged));
    while !atomicCompareExchangeWeak(&cells[6], 40, 9).exchanged {}
    chosen = outer.items[0];
  }
  let inner = workgroupUniformLoad(&chosen);
  puti(atomicLoad(&cells[id % 8]));
  put4(vec4(inner.b, inner.c, u32(inner.d))); put(bitcast<u32>(inner.m[1].z)); put(last(&outer.tail));
  storageBarrier();
  if id == 0 { outer.items[0] = Inner(vec3(1), 2, vec2(3), 4, mat2x3f()); outer.tail[0] = vec3(7); }
  var pair = vec2(a, b); swap(&pair, &start); put4(vec4(pair, start));
}`,
};

export const PROGRAMS = Object.entries(BODIES).map(([name, body]) => [name, PRELUDE + body]);
