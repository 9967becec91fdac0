// The height of the water where the waves from two sources meet.
float wave(float2 at, float2 source, float wavelength) {
  float r = distance(at, source);
  return sin(2.0f * M_PI_F * r / wavelength) * rsqrt(1.0f + r / wavelength);
}

kernel void ripples(global float *height, float wavelength) {
  float2 size = (float2)(get_global_size(0), get_global_size(1));
  float2 at = (float2)(get_global_id(0), get_global_id(1));
  float sum = wave(at, size * (float2)(0.38f, 0.5f), wavelength) +
              wave(at, size * (float2)(0.62f, 0.5f), wavelength);
  height[get_global_id(1) * get_global_size(0) + get_global_id(0)] = sum;
}
