#version 450
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require

// The first `count` outputs of the SplitMix64 generator. WGSL has no 64-bit integers.
layout(local_size_x = 64) in;

layout(push_constant) uniform Parameters {
  uint count;
  uint64_t seed;
};

layout(set = 0, binding = 0) writeonly buffer Output {
  uint64_t numbers[];
};

void main() {
  uint i = gl_GlobalInvocationID.x;
  if (i >= count) return;
  uint64_t z = seed + uint64_t(i + 1) * 0x9e3779b97f4a7c15ul;
  z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9ul;
  z = (z ^ (z >> 27)) * 0x94d049bb133111ebul;
  numbers[i] = z ^ (z >> 31);
}
