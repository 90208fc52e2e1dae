/* Bloom: light above a soft-knee threshold is blurred by the mip pyramid of lib/bloom_pyramid.glsl,
 * and added. Scatter also subtracts it from its source, which conserves energy. */

#include "lib/bloom_pyramid.glsl"

vec4 bloom_source(vec4 color, float threshold, float knee, float limit)
{
  return vec4(light_above(color.rgb, threshold, knee * threshold, limit), 1.0);
}

/* `bloom_source` and `downsample_half` in one, so that the highlights are never stored at full
 * size. */
vec4 bloom_prefilter(vec2 pixel, sampler2D source, ivec2 source_size, float threshold, float knee, float limit,
                  float ceiling)
{
  ivec4 columns = 2 * int(pixel.x) + ivec4(-1, 0, 1, 2), rows = 2 * int(pixel.y) + ivec4(-1, 0, 1, 2);
  columns = max(min(columns, 2 * source_size.x - 1 - columns), 0);
  rows = max(min(rows, 2 * source_size.y - 1 - rows), 0);
  const vec4 tent = vec4(0.125, 0.375, 0.375, 0.125);
  vec3 colors[16];
  uvec3 largest = uvec3(0u);
  float brightest = 0.0;
  for (int i = 0; i < 16; i++) {
    colors[i] = texelFetch(source, ivec2(columns[i & 3], rows[i >> 2]), 0).rgb;
    largest = max(largest, magnitude_bits(vec4(colors[i], 0.0)).rgb);
    brightest = max(brightest, max3(colors[i]));
  }
  vec3 sum = vec3(0.0);
  if (brightest > threshold - knee * threshold) {
    for (int i = 0; i < 16; i++) {
      sum += tent[i & 3] * tent[i >> 2] * light_above(colors[i], threshold, knee * threshold, limit);
    }
  }
  /* NaN, infinite and extreme pixels are rare: test for them once, and only then take the slow
   * path. The test is on fetched bits, since fast math may take any sum to be finite. */
  bool needs_care = any(greaterThan(largest, uvec3(floatBitsToUint(ceiling))));
  if (needs_care) {
    sum = vec3(0.0);
    for (int i = 0; i < not_unrolled(16); i++) {
      vec3 color = min(fetch_finite(source, ivec2(columns[i & 3], rows[i >> 2])).rgb, ceiling);
      sum += tent[i & 3] * tent[i >> 2] * light_above(color, threshold, knee * threshold, limit);
    }
  }
  return vec4(sum, 1.0);
}

vec4 bloom_masked(vec4 light, float mask) { return light * mask; }

vec3 bloom_gain(float intensity, vec3 tint, const int mode)
{
  return mode == BLOOM_MODE_SCATTER ? min(intensity * tint, 1.0) : intensity * tint;
}

vec4 bloom_subtract(vec4 color, vec4 light, float intensity, vec3 tint)
{
  return vec4(color.rgb - light.rgb * bloom_gain(intensity, tint, BLOOM_MODE_SCATTER), color.a);
}

vec4 bloom_add(vec4 color, vec4 glow, float intensity, vec3 tint, const int mode)
{
  return add_light(color, glow.rgb * bloom_gain(intensity, tint, mode));
}

vec4 bloom_preview(vec4 glow, float intensity, vec3 tint, const int mode)
{
  return vec4(glow.rgb * bloom_gain(intensity, tint, mode), 1.0);
}
